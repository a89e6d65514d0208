"""A map of what the user said, which outlasts the compaction of an agent's context."""
