#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "filelock>=3.16,<5",
#     "huggingface-hub>=1.1,<3",
#     "mlx-audio>=0.6.5,<0.7; sys_platform == 'darwin' and platform_machine == 'arm64' and platform_release >= '23'",
#     "numpy>=2,<3",
#     "platformdirs>=4,<5",
#     "psutil>=6,<8",
#     "python-dotenv>=1.1,<2",
#     "python-multipart>=0.0.20,<0.1",
#     "rich>=14,<16",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "starlette>=1.11,<2",
#     "uvicorn>=0.40,<1",
# ]
# ///
# ruff: noqa: E501
"""Speak with Qwen3-TTS, on a Mac with Apple Silicon."""

from vocal.cli import runner

if __name__ == "__main__":
    runner.run("vocal.cli.speech.tts_mlx", provider="mlx")
