"""Sound in, words out: what was said, when, how surely, and in whose voice."""
