"""A vehicle and its rays from a TOML file. docs/vehicles.md describes it."""

import os
from pathlib import Path

from corrigo.errors import UserError, blaming
from corrigo.names import SENSORS, VEHICLES
from corrigo.toml_files import converted, read_table
from corrigo.world.motion import SUBSTEP_S
from corrigo.world.sensors.rays import Rays
from corrigo.world.vehicles.base import Vehicle


def is_vehicle_file(typed: str) -> bool:
    return os.fspath(typed).lower().endswith(".toml")


def vehicle_for(typed: str) -> Vehicle:
    """A built-in vehicle's name, or a file. What a file leaves out is as in the built-in one."""
    if not is_vehicle_file(typed):
        return VEHICLES[typed]()
    table = read_table(path := Path(typed), "vehicle", ("kind",))
    with blaming(path):
        kind = VEHICLES[str(table.setdefault("kind", "car"))]
        if isinstance(table.get("rays"), dict) and isinstance(
            usual := SENSORS["rays"].on(kind()), Rays
        ):
            spread = 360 if usual.is_all_round else 2 * max(usual.angles_deg)
            defaults = {
                "count": usual.shape[0],
                "field_of_view_deg": spread,
                "range_m": usual.reach_m,
            }
            table["rays"] = defaults | table["rays"]
        vehicle = converted(table, kind)
        for keys, rate in vehicle.response_rates().items():
            # Euler's method overshoots by more at each step beyond this, and the motion blows up.
            if rate * SUBSTEP_S > 2:
                raise UserError(
                    f"its {keys} make it respond {rate * SUBSTEP_S / 2:.1f} times too fast "
                    "to be simulated"
                )
    return vehicle
