#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "ctranslate2>=4.6,<5",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "huggingface-hub>=1.1,<3",
#     "jellyfish>=1.1,<2",
#     "mlx-whisper>=0.4.3,<0.5; sys_platform == 'darwin' and platform_machine == 'arm64'",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "platformdirs>=4,<5",
#     "python-dotenv>=1.1,<2",
#     "rich>=14,<16",
#     "safetensors>=0.5,<1",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "symspellpy>=6.10,<7",
#     "tokenizers>=0.21,<1",
# ]
#
# [tool.uv]
# override-dependencies = ["torch; sys_platform == 'never'"]
# ///
"""Transcribe the microphone or a file on this machine, with Parakeet or Whisper."""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.stt", provider="local")
