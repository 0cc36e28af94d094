"""The open layer with its variables, colours, maps, selection and undo."""
