"""Checking and tuning vocal."""
