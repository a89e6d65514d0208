"""All that depends on the operating system: files, locks, processes, git, and the machine's own state."""
