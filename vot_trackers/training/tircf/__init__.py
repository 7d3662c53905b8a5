"""Training TIRCF's network. `python -m vot_trackers.training.tircf` runs it; models/tircf.md describes it."""
