"""Drawing the track and what moves on it."""
