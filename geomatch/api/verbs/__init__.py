"""The verbs, one file a topic. Each is declared once, and is also a command if it has options for one."""
