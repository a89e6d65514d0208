"""Gates: the hooks that hold an agent to the rules in memory, and to its role."""
