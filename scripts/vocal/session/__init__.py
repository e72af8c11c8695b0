"""The driver of a conversation, its links, and how clients reach an open session."""
