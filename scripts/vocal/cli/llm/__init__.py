"""Talking with a language model."""
