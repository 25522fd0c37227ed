"""Learners on disk: their files, their names, the garage and packs."""
