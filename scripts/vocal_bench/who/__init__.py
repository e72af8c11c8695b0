"""Who spoke and what a short utterance meant, fitted on some speakers and reported on others."""
