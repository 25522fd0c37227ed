"""The garage, and the screens that it leads to."""
