"""vocal: talk with a coding agent.

The public surface is the commands, routes and stored files that references/ describes, and
scripts/env_helpers.py. Everything in this package is internal.
"""

__version__ = "0.1.0"
