"""The layout of a figure, under the name by which the report knows it."""

from geomatch.document.layout import MM_PER_INCH, Layout

__all__ = ["MM_PER_INCH", "Layout"]
