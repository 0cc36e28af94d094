"""What is made of a history: its listing, its script and its account in the report."""
