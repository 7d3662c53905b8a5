"""TraX entry scripts, one for each tracker id, and the loop that they share."""
