"""How well the trackers follow their targets."""
