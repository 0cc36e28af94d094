"""Each result's tables and words, which every front shows."""
