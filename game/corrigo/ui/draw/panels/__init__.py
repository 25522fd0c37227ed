"""Drawing the HUD, charts and notices."""
