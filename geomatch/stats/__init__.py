"""Agreement, chance and validity: arrays in, numbers out."""
