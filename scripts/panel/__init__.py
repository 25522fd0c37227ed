"""Measurements of how well each method teaches, with the panel of simulated players."""
