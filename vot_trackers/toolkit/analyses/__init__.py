"""Measures as plain functions: arrays in, numbers out. None of them loads the toolkit or Matplotlib."""
