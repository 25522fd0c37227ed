"""Vehicles, sensors, the referee and the physics."""
