"""The table of vehicles."""

from typing import TypeAlias

from corrigo.world.car import Car

Vehicle: TypeAlias = Car

VEHICLES: dict[str, Vehicle] = {"car": Car()}
