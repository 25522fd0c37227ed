"""The lessons: what each asks of the player, and what it makes of their driving."""
