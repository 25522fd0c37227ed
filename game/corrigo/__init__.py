"""Corrigo: teach a vehicle to drive by showing it and by correcting it."""
