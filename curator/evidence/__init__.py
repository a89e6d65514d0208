"""Checks of a claim's evidence, one module per kind."""
