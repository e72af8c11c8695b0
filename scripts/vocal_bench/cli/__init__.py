"""`vocal bench` and `vocal corpus`."""
