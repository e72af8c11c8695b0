#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "certifi>=2024.7.4",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "jellyfish>=1.1,<2",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "platformdirs>=4,<5",
#     "python-dotenv>=1.1,<2",
#     "rich>=14,<16",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "symspellpy>=6.10,<7",
# ]
# ///
"""Transcribe the microphone or a file through any server with OpenAI's speech routes.

faster-whisper is here for the speech detector that it ships. No Whisper model is fetched.
"""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.stt", provider="openai")
