"""Everything that imports the VOT toolkit: workspaces, runs, analyses and report elements."""
