#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "certifi>=2024.7.4",
#     "cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'",
#     "ctranslate2>=4.6,<5",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "httpx>=0.28,<1",
#     "huggingface-hub>=1.1,<3",
#     "jellyfish>=1.1,<2",
#     "markdown-it-py>=4,<5",
#     "mcp>=2.4,<3",
#     "mlx-whisper>=0.4.3,<0.5; sys_platform == 'darwin' and platform_machine == 'arm64'",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "piper-tts>=1.8,<2",
#     "platformdirs>=4,<5",
#     "psutil>=6,<8",
#     "pydantic>=2.11,<3",
#     "pylatexenc>=2.11,<3",
#     "python-dotenv>=1.1,<2",
#     "python-multipart>=0.0.20,<0.1",
#     "pywebrtc-audio>=0.2,<0.3",
#     "rich>=14,<16",
#     "safetensors>=0.5,<1",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "starlette>=1.11,<2",
#     "symspellpy>=6.10,<7",
#     "tokenizers>=0.21,<1",
#     "tree-sitter>=0.25,<0.28",
#     "tree-sitter-bash>=0.25,<0.26",
#     "unidiff>=1,<2",
#     "uvicorn>=0.40,<1",
#     "websockets>=15,<18",
# ]
#
# [tool.uv]
# override-dependencies = ["torch; sys_platform == 'never'"]
# ///
"""`vocal COMMAND`."""

from vocal.cli.main import main

if __name__ == "__main__":
    main()
