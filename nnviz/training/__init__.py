"""Training: which rows to learn from, the updates, and a record of what happened."""
