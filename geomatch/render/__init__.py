"""The rasteriser, the figures and the report."""
