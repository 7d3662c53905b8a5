"""What tracking writes: tables, data sets and summaries, and the guard against replacing other files."""
