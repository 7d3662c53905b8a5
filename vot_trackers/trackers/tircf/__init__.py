"""TIRCF, this project's own tracker. docs/tircf.md describes the method."""
