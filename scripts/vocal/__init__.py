"""vocal: talk with a coding agent.

The public surface is the commands, routes and stored files that references/ describes, and
scripts/env_helpers.py. Everything in this package is internal.
"""

import os

__version__ = "0.1.0"

# Both libraries report to their makers unless told otherwise, and read these as they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
