"""The network itself: what it is, how it starts, and the passes through it."""
