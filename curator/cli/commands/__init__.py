"""The commands, by job. Each imports what it runs inside its function, so the others start quickly."""
