"""All that depends on the operating system: files, locks, processes, git, settings and project names."""
