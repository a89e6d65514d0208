"""`curate exec`: runs an agent that has no hooks, and checks what it says."""
