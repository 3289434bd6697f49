"""From bytes, DataFrames and arrays to a Table of cells."""
