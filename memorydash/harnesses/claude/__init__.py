"""Claude Code: its transcripts, and how it is connected."""
