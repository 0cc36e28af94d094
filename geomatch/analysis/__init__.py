"""What is computed of a document: comparison, chance, validity, profiles, robustness and sweeps."""
