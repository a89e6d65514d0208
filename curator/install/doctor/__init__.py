"""Checks everything between a store and the agents, and changes nothing."""
