"""Feature channels: a patch goes in, channels come out."""
