"""The ways into the inbox: submit, dropped files, drafts and imports."""
