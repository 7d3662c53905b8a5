"""Having the toolkit run its experiments, on one worker or many."""
