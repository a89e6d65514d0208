"""What a store holds and how it came to: status, show, log, conflicts and health."""
