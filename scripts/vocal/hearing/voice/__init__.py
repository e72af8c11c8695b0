"""The user's voice: its voiceprint, how it is learnt and stored, and how far other speech lies from it."""
