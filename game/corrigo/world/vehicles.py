"""The table of vehicles."""

from typing import TypeAlias

from corrigo.names import VehicleName
from corrigo.world.car import Car
from corrigo.world.quad import Quad

Vehicle: TypeAlias = Car | Quad

VEHICLES: dict[VehicleName, Vehicle] = {"car": Car(), "quad": Quad()}
