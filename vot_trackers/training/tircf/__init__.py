"""Training TIRCF's network. `python -m vot_trackers.training.tircf` runs it; docs/training.md describes it."""
