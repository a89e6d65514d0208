"""Claims, records, plans, the fold and rendering. Pure: no I/O."""
