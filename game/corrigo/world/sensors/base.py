"""What a sensor is, and what a policy is given."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.names import Model
from corrigo.tracks.track import Floats, Track
from corrigo.world.batch import FIRST, Batch, Rows
from corrigo.world.physics import World, world_of
from corrigo.world.sensors.vehicles import INPUTS
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

type Packed = NDArray[Any] | dict[str, NDArray[Any]]
"""An observation as users get it, in the API, Gymnasium and the exports."""

MOST_FEEL = 100.0


class Observation(NamedTuple):
    """What the sensor sees, and what the vehicle feels. Both may have a batch axis in front.

    The last axis of `view` runs from left to right, so reversing it mirrors the world.
    """

    view: NDArray[Any]
    feel: NDArray[np.float32]


class Sensor:
    """A sensor is a frozen msgspec Struct that also derives from this, and is tagged by `name`.

    The defaults here suit one whose view is a vector of floats.
    """

    __slots__ = ()

    name: ClassVar[str]
    about: ClassVar[str] = ""
    """A few words for the menu."""
    VERSION: ClassVar[int] = 1
    """Raise it with any change to what the sensor sees."""
    is_picture: ClassVar[bool] = False
    default_model: ClassVar[Model] = "mlp"

    if TYPE_CHECKING:
        # Every sensor has this field, which is stored with it.
        @property
        def version(self) -> int: ...

    @property
    def senses_vehicles(self) -> bool:
        """Whether `feel` ends in the inputs for other vehicles. That takes a field `vehicles`."""
        return getattr(self, "vehicles", False)

    def sensing_vehicles(self, wanted: bool) -> Self:
        if wanted == self.senses_vehicles or not hasattr(self, "vehicles"):
            return self
        return replace(self, vehicles=wanted)  # type: ignore[type-var]

    @classmethod
    def on(cls, vehicle: Vehicle) -> Self:
        """This sensor as it is mounted on this vehicle."""
        return cls(**vehicle.sensor_options.get(cls.name, {}))

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of its view."""

    def view(self, track: Track, state: State, facing: float) -> NDArray[Any]:
        """What it sees in one state. A sensor has either this, or its own `views`."""
        raise NotImplementedError

    def views(self, batch: Batch, runs: Rows, facings: Floats) -> NDArray[Any]:
        """The view of each of these runs."""
        each = zip(runs.tolist(), facings.tolist(), strict=True)
        return np.array([self.view(batch.world(i).track, batch.state(i), to) for i, to in each])

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that a value of its view can be."""
        return -MOST_FEEL, MOST_FEEL

    @property
    def is_all_round(self) -> bool:
        """Whether its view is a ring of evenly spaced values, which can be turned."""
        return False

    @property
    def grip_probes_m(self) -> tuple[float, ...]:
        """How far down the road it also reports the grip, if its view cannot show ice."""
        return ()

    def pack(self, observation: Observation) -> Packed:
        return np.concatenate(observation, axis=-1)

    def model_inputs(self, batch: Packed) -> dict[str, NDArray[Any]]:
        """A batch of packed observations, under the names of an ONNX policy's inputs."""
        return {"observation": np.asarray(batch, np.float32)}

    def space(self, vehicle: Vehicle) -> spaces.Space[Any]:
        """The Gymnasium space of its packed observations."""
        feel = np.full(len(self.feel_mirror(vehicle)), MOST_FEEL, np.float32)
        low, high = (np.full(self.shape, limit, np.float32) for limit in self.limits)
        return spaces.Box(np.concatenate([low, -feel]), np.concatenate([high, feel]))

    def view_names(self) -> list[str]:
        return [f"{self.name}_{i}" for i in range(self.shape[0])]

    def feel_names(self, vehicle: Vehicle) -> list[str]:
        own = vehicle.feel_names or [f"feel_{i}" for i in range(len(vehicle.feel_mirror))]
        grips = (f"grip_at_{metres:g}_m" for metres in self.grip_probes_m)
        return [*own, *grips, *(INPUTS if self.senses_vehicles else ())]

    def parts(self) -> NDArray[np.bool_]:
        """A mask over the view for each part whose saliency is shown: here, for each value."""
        return np.eye(self.shape[0], dtype=bool)

    def beams(self, world: World, state: State) -> Floats | None:
        """If it is drawn as lines from the vehicle, where each part's line ends in the world."""
        return None

    def picture(self, world: World, state: State) -> NDArray[np.uint8] | None:
        """If it is drawn as a picture, that picture, of shape (height, width, 3)."""
        return None

    def sense(self, batch: Batch, runs: Rows) -> Observation:
        """The observations of these runs."""
        world, probes_m = batch.worlds[0], _as_array(self.grip_probes_m)
        feels = np.empty((len(runs), len(world.vehicle.feel_mirror) + len(probes_m)), np.float32)
        facings = np.empty(len(runs))
        world.code.feel(world.constants, batch.atlas, batch.states, runs, probes_m, feels, facings)
        if self.senses_vehicles:
            near = np.zeros((len(runs), len(INPUTS)), np.float32)
            if batch.has_traffic:
                world.code.feel_others(
                    world.constants, batch.atlas, batch.states, batch.others, runs, near
                )
            feels = np.concatenate([feels, near], axis=1)
        return Observation(self.views(batch, runs, facings), feels)

    def observe(self, track: Track, vehicle: Vehicle, state: State) -> Observation:
        views, feels = self.sense(Batch.of_one(world_of(track, vehicle), state), FIRST)
        return Observation(views[0], feels[0])

    def observe_all(self, track: Track, vehicle: Vehicle, states: Sequence[State]) -> Observation:
        batch = Batch.of(zip(repeat(world_of(track, vehicle)), states))
        return self.sense(batch, batch.all)

    def feel_mirror(self, vehicle: Vehicle) -> tuple[float, ...]:
        """The vehicle's `feel_mirror`, extended to the values that follow its own."""
        others = tuple(INPUTS.values()) if self.senses_vehicles else ()
        return vehicle.feel_mirror + (1,) * len(self.grip_probes_m) + others


@cache
def _as_array(numbers: tuple[float, ...]) -> Floats:
    return np.array(numbers, float)


def joined(batches: Iterable[Observation]) -> Observation:
    return Observation(*map(np.concatenate, zip(*batches, strict=True)))
