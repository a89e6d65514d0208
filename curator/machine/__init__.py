"""What belongs to this machine: where the store is, its settings, checkouts and git."""
