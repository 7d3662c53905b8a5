"""The report element `benchmark_report`: its content, its figures, and its HTML and LaTeX forms."""
