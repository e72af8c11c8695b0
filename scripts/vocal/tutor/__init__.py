"""Spoken language lessons: units, their scoring, practice, and corrections to a chat."""
