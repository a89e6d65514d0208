"""One module for each foreign memory format."""
