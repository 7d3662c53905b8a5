"""Parsing files of boxes: ground truth, results and prompts."""
