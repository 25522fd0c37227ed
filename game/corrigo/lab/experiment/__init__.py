"""Studies with participants: a protocol, one participant's way through it, and their file."""
