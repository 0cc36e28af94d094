"""The views around the maps."""
