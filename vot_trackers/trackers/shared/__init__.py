"""The parts that several trackers are built from."""
