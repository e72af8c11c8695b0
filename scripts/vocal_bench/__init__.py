"""Measurement: corpora, benchmarks and their evidence."""

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
"""The Piper voices that stand in for users."""
