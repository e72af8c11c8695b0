"""Commands for agent hosts."""
