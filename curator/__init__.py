"""Reviewed, git-backed shared memory for coding agents."""
