"""The SQLite cache, search, and what to show an agent."""
