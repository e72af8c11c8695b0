#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'",
#     "elevenlabs>=2.85,<3",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "httpx>=0.28,<1",
#     "jellyfish>=1.1,<2",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "platformdirs>=4,<5",
#     "python-dotenv>=1.1,<2",
#     "rich>=14,<16",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "symspellpy>=6.10,<7",
#     "websockets>=15,<18",
# ]
# ///
"""Transcribe the microphone or a file with ElevenLabs Scribe.

faster-whisper is here for the speech detector that it ships. No Whisper model is fetched.
"""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.stt", provider="elevenlabs")
