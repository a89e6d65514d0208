"""Ranks claims against a query, a prompt or another claim."""
