"""Messages, exchanges and masking. Nothing here knows a harness or touches the disk."""
