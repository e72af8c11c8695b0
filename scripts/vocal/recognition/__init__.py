"""From an utterance to its words: as it is spoken, with the names to expect, and once more at leisure."""
