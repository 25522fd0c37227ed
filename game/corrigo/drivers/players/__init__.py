"""The simulated keyboard players."""
