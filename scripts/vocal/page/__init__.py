"""The session's page: the conversation at a glance, and a browser as its microphone and speaker."""

from pathlib import Path

STATIC_DIR = Path(__file__).parent / "static"
