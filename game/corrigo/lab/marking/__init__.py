"""`mark`: one exam for many hand-ins, or for the participants of an experiment."""
