"""One module per foreign memory format."""
