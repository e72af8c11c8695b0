"""Claude Code hooks that read replies and permission prompts aloud."""
