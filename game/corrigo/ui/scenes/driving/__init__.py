"""The screens in which someone drives."""
