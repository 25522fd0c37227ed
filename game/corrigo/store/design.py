"""What kind of pupil a learner is. It is fixed when the learner is made."""

from typing import Literal

from msgspec import Struct

from corrigo.errors import UserError
from corrigo.names import Loss, Model, SensorName
from corrigo.world.sensors import SENSORS, Sensor
from corrigo.world.vehicles import VEHICLES, Vehicle


class Design(Struct, frozen=True, forbid_unknown_fields=True):
    vehicle: Vehicle = VEHICLES["car"]
    sensor: Sensor = SENSORS["rays"]["car"]
    model: Model | Literal["own"] = "mlp"
    """`own` is a user's torch module, which only the Python API can run."""
    loss: Loss = "nll"

    def __post_init__(self) -> None:
        if self.model == "cnn" and self.sensor.name != "camera":
            raise UserError("The model cnn learns from pictures, so it needs the sensor camera.")

    def require(self, vehicle: Vehicle, name: str, what: object) -> None:
        """Refuse `what`, a track or a recording, unless it is for this kind of vehicle."""
        if vehicle.kind != self.vehicle.kind:
            raise UserError(
                f"{what} is for the {vehicle.noun}, but '{name}' learns the {self.vehicle.noun}. "
                "A learner has one vehicle."
            )


def design_for(
    vehicle: Vehicle,
    sensor: SensorName | None = None,
    model: Model | None = None,
    loss: Loss | None = None,
) -> Design:
    """What is not given is chosen to suit the rest."""
    sensor = sensor or ("camera" if model == "cnn" else "rays")
    model = model or ("cnn" if sensor == "camera" else "mlp")
    return Design(vehicle, SENSORS[sensor][vehicle.kind], model, loss or "nll")
