"""Making and opening a workspace, and the trackers that it lists."""
