"""The local server and the page on which tracks are made and corrected."""
