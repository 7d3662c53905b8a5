"""What `track` writes beside video: tables of boxes, and the guard against replacing other files."""
