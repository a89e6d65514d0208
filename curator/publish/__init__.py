"""Memory as files for other programs: exports and instruction blocks."""
