"""Measurements of scores, speed and memory. Run each as `python -m benchmarks.FOLDER.NAME` from the checkout."""
