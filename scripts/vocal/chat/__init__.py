"""A spoken conversation with a language model."""
