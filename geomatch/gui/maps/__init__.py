"""The linked maps in the centre of the window."""
