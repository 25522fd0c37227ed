"""Gymnasium, Minari, LeRobot, and recordings as arrays and tables."""
