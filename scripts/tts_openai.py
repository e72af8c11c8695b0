#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "certifi>=2024.7.4",
#     "filelock>=3.16,<5",
#     "numpy>=2,<3",
#     "platformdirs>=4,<5",
#     "python-dotenv>=1.1,<2",
#     "rich>=14,<16",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
# ]
# ///
"""Speak through any server with OpenAI's speech routes."""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.tts", provider="openai")
