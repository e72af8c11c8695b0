"""Every decision about a turn. Pure: no thread, clock, device or provider, and time is counted in samples."""
