"""Turn-taking: pure state machines and the loop that drives them."""
