"""Edits files that belong to the user, such as an agent's settings, with backups."""
