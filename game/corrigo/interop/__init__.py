"""Gymnasium, Minari, and recordings as arrays and tables."""
