"""Evidence about an utterance: whose voice it is, and how well the phrases that matter fit its sound."""
