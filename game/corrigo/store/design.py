"""What kind of pupil a learner is. It is fixed when the learner is made."""

from msgspec import Struct

from corrigo.names import Loss, Model
from corrigo.world.sensors import SENSORS, Sensor
from corrigo.world.vehicles import VEHICLES, Vehicle


class Design(Struct, frozen=True, forbid_unknown_fields=True):
    vehicle: Vehicle = VEHICLES["car"]
    sensor: Sensor = SENSORS["rays"]
    model: Model = "mlp"
    loss: Loss = "nll"
