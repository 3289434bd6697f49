"""From a file to the numbers that enter the network."""
