"""Audio files, voices and models."""
