"""Whisper: on MLX for Apple Silicon, on CTranslate2 elsewhere."""
