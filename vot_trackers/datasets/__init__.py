"""Ground truth, archives, and the import of annotated sequences."""
