"""Training of the small network with which TIRCF checks and refines its box."""
