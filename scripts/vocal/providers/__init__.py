"""Speech engines, one module each, behind the protocols in `base`."""
