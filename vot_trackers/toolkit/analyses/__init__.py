"""Measures as plain functions of trajectories, and the toolkit plugins that offer them."""
