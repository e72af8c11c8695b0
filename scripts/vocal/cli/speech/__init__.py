"""One provider at a time: text to speech, and speech to text."""
