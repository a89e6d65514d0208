"""Answers the agents' hook events."""
