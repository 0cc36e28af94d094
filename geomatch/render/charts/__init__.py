"""Charts as plain marks, which Qt and matplotlib both paint."""
