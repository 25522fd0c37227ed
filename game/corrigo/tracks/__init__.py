"""Track files, their geometry and the generator."""
