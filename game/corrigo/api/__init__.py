"""What users import, and what the commands call. docs/python.md describes the public part."""
