"""Samples, files, devices and echo. Knows nothing of providers."""
