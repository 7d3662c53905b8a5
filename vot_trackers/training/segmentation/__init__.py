"""Training of the network behind `select` and `silhouette`."""
