"""A run's measurements, arranged as histograms, tables and JSON."""
