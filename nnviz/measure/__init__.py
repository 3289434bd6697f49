"""Statistics of the values inside a network, taken block by block and merged."""
