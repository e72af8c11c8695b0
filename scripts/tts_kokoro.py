#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "filelock>=3.16,<5",
#     "huggingface-hub>=1.1,<3",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "piper-tts>=1.8,<2",
#     "platformdirs>=4,<5",
#     "pylatexenc>=2.11,<3",
#     "python-dotenv>=1.1,<2",
#     "rich>=14,<16",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
# ]
# ///
"""Speak with Kokoro."""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.tts", provider="kokoro")
