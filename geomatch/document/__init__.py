"""A layer with its state: columns, history, edits and expressions."""
