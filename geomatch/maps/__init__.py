"""The kinds of map, one class each."""
