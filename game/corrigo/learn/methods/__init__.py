"""One module a teaching method. `base.py` says what a method is."""
