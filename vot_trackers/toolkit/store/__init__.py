"""A workspace's stored results, and the records of what made them."""
