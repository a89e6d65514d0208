"""The git repository: transaction, lock, lease, sync and audit."""
