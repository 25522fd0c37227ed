"""What kind of policy a learner has. It is fixed when the learner is made."""

from collections.abc import Mapping, Sized
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from corrigo.errors import UserError, unknown
from corrigo.names import SENSORS, Loss, Model
from corrigo.world.sensors.base import Sensor
from corrigo.world.vehicles.base import Vehicle

DEFAULT_SENSOR = "rays"


class PolicyConfig(Struct, frozen=True, forbid_unknown_fields=True):
    vehicle: Vehicle
    sensor: Sensor
    model: Model | Literal["own"] = "mlp"
    """`own` is a user's torch module, whose graph is kept with the learner."""
    loss: Loss = "nll"

    def __post_init__(self) -> None:
        if self.model == "cnn" and not self.sensor.is_picture:
            raise UserError("The model cnn learns from pictures, so it needs the sensor camera.")

    def sensing_vehicles(self, wanted: bool) -> PolicyConfig:
        """This config with the inputs for other vehicles, or without them."""
        return replace(self, sensor=self.sensor.sensing_vehicles(wanted))

    def for_weights(self, weights: Mapping[str, Sized]) -> PolicyConfig:
        """A learner's rounds gain the inputs for other vehicles once it is taught among traffic."""
        wide = self.sensing_vehicles(True)
        has_them = len(weights.get("feel_mean", ())) == len(wide.sensor.feel_mirror(self.vehicle))
        return self.sensing_vehicles(has_them)

    def require(self, vehicle: Vehicle, name: str, what: object) -> None:
        """Refuse `what`, a track or a recording, unless it is for this kind of vehicle."""
        if vehicle.kind != self.vehicle.kind:
            theirs, ours = vehicle.words.noun, self.vehicle.words.noun
            raise UserError(
                f"{what} is for the {theirs}, but '{name}' learns the {ours}. "
                "A learner has one vehicle."
            )


def config_for(
    vehicle: Vehicle,
    sensor: str | None = None,
    model: Model | None = None,
    loss: Loss | None = None,
) -> PolicyConfig:
    """Build a policy config. A sensor or model that is left out is chosen to suit the other."""
    for what, value, known in (("model", model, Model), ("loss", loss, Loss)):
        if value and value not in get_args(known):
            raise unknown(what, value, get_args(known))
    suited = (name for name in SENSORS if SENSORS[name].default_model == model)
    mounted = SENSORS[sensor or next(suited, DEFAULT_SENSOR)].on(vehicle)
    return PolicyConfig(vehicle, mounted, model or mounted.default_model, loss or "nll")
