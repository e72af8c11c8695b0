"""Measurement: corpora, benchmarks and their evidence."""
