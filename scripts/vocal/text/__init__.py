"""Text on its way to a voice or from a transcriber."""
