"""See inside a feed-forward neural network."""
