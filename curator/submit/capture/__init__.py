"""Finds the lasting preferences that the user states in prompts."""
