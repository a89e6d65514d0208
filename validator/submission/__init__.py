"""A submission: its schema, and reading, checking and writing one."""
