"""The window, and the only place for Qt."""
