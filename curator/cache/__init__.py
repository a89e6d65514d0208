"""The SQLite cache of the fold, behind named queries."""
