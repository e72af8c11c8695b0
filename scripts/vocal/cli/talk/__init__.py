"""Talking with an agent: a turn, the session and read-aloud."""
