"""Drawing. Nothing here changes the game."""
