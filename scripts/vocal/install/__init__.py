"""Adding vocal to an agent host, and taking it out again."""
