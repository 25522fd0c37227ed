"""Comparisons, studies and their reports."""
