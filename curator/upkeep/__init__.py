"""Keeps this machine's store going: init, sync, settings and the background jobs."""
