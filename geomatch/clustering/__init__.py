"""The clustering methods, one file each, and their registry."""
