"""Imports the memory of other tools. `importer` is the way in, and each format has a module of its name."""
