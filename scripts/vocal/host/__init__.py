"""Claude Code's hooks: read-aloud, and a session's hold on tools, dialogs and rest."""
