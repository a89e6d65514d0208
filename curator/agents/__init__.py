"""Hook events, gates, capture and the installer."""
