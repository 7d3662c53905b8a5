"""Annotated footage: reading its labels, knowing the benchmarks, and importing it into a workspace."""
