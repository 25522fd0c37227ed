"""The models and their trainers. This is the only package that imports torch."""
