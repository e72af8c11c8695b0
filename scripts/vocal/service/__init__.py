"""The resident service that keeps models warm. It never opens an audio device."""
