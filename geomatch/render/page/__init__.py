"""The page to explore: one HTML file with linked maps. Its script and style are in resources/page."""
