"""Connects Claude Code and Codex to a store, disconnects them, and checks the connection."""
