"""What can be done to a document: one file a step. The window, the command line and Python only build these."""
