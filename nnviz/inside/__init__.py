"""Close-ups of a network: one row on its way through, and one layer unit by unit."""
