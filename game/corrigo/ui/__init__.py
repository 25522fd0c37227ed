"""The window: scenes, drawing and input. The only package that imports pygame."""
