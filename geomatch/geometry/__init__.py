"""Shapes, and which of them are neighbours."""
