"""Audio files and voices: clips, batches, saved voices and the quality check."""
