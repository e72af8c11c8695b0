"""Helpers for scripts that sit beside vocal's own: ~/.env, keys and the macOS audio session."""

from vocal.environment import audio_context_prefix, elevenlabs_api_key, variable

__all__ = ["audio_context_prefix", "elevenlabs_api_key", "variable"]
