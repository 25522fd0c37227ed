"""Tools for the project itself. Each has a target in the Makefile."""
