"""The service that keeps the models warm."""
