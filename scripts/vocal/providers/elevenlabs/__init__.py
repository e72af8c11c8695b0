"""ElevenLabs: speech, Scribe transcription, and designed and cloned voices."""
