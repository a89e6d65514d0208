"""Connects agents to a store, disconnects them, and checks the connection."""
