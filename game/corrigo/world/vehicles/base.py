"""What a vehicle is. Whatever differs between vehicles is asked of one of these."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from corrigo.errors import UserError
from corrigo.kernels import kernel
from corrigo.names import Body
from corrigo.tracks.check import way_past_m
from corrigo.tracks.lane import Lane
from corrigo.tracks.terrain import Terrain
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import Hazards
from corrigo.world.planning import SpeedPlan
from corrigo.world.state import Action, AnyState, State, Surroundings

DISPLACED_M, DISPLACED_RAD = 0.9, 0.09
LEAST_ROAD_WIDTHS, LEAST_ROAD_LENGTHS = 1.5, 0.5
"""A road is at least this many of its vehicle's widths wide, and this many of its lengths."""

Vector = tuple[float, float]
Finish = Literal["body", "shade", "tint", "glass", "metal", "faint", "black", "white", "warning"]
"""The first three are the driver's colour: as it is, darker and lighter."""


class Words(NamedTuple):
    """What the game calls a vehicle and its controls. The defaults suit one with wheels."""

    noun: str
    first_name: str = "rookie"
    """For a learner that nobody has named."""
    drive: str = "drive"
    drives: str = "drives"
    driving: str = "driving"
    steer: str = "steer"
    speed: str = "speed"
    axes: tuple[str, str] = ("Steering", "Throttle")
    up_down: str = "throttle, brake"
    start_key: str = "Up"
    how: str = "Tap the arrows or WASD, and brake before the bends."
    first_tip: str = "Short taps steer gently."


class WorldAxes(NamedTuple):
    """Of a vehicle that faces up whichever way it goes, and whose keys push it along x and y."""

    vectors: tuple[tuple[int, int], ...]
    """Where `feel` has the x and y of a vector. Their sum points the way ahead."""
    pushes: tuple[int, int]
    """The sign of the push that each axis of an action gives."""


class Fan(Struct, frozen=True, forbid_unknown_fields=True):
    """Rays that are spread evenly, in place of a vehicle's usual ones."""

    count: Annotated[int, Meta(ge=2, le=360)]
    field_of_view_deg: Annotated[float, Meta(ge=1, le=360)]
    range_m: Annotated[float, Meta(ge=1, le=500)]


class Vehicle:
    """A vehicle is a frozen msgspec Struct that also derives from this, and is tagged by `kind`.

    Its kernels are compiled. In those, `self` has its numbers, `size` and its other kernels.
    """

    __slots__ = ()

    kind: ClassVar[str]
    terrain: ClassVar[Terrain]
    words: ClassVar[Words]
    feel_names: ClassVar[tuple[str, ...]] = ()
    """What each value of `feel` is, with its unit, for exports."""
    feel_mirror: ClassVar[tuple[float, ...]]
    """What each value of `feel` is multiplied by when left and right are swapped."""
    world_axes: ClassVar[WorldAxes | None] = None
    sensor_options: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """By a sensor's name, the parameters in which it differs from its defaults on this vehicle."""
    samples: ClassVar[tuple[str, ...]] = ()
    """Its shipped learners: the one to correct first, and the one to watch last."""
    harmonics: ClassVar[tuple[float, ...]] = (1.0, 0.7, 0.45, 0.35, 0.15, 0.1)
    """The strength of each harmonic in its engine's sound."""

    if TYPE_CHECKING:
        # Every vehicle has these fields, which are stored with it.
        @property
        def mass_kg(self) -> float: ...
        @property
        def length_m(self) -> float: ...
        @property
        def width_m(self) -> float: ...
        @property
        def gyration_m(self) -> float: ...

    @property
    def axes(self) -> int:
        """How many axes of an action it obeys: 2, or 1 for the steering alone."""
        return 2

    @property
    def is_standard(self) -> bool:
        """Whether its parameters are the built-in ones."""
        return self == type(self)()

    @property
    def size(self) -> float:
        """How large it is, as a multiple of the built-in one."""
        standard = type(self)()
        return max(self.length_m / standard.length_m, self.width_m / standard.width_m)

    def misfit(self, track: Track) -> str:
        """Why it is too large for this track. Empty if it fits."""
        # In a cave it must also fit the shafts.
        across_m = max(self.length_m, self.width_m) if self.terrain.side_view else self.width_m
        needed_m = max(LEAST_ROAD_WIDTHS * across_m, LEAST_ROAD_LENGTHS * self.length_m)
        gap_m = min((way_past_m(track, each) for each in track.spec.obstacles), default=math.inf)
        if (narrowest_m := 2 * track.half_width.min()) < needed_m:
            return f"needs a width of {needed_m:g} m, and the narrowest is {narrowest_m:.3g} m"
        if gap_m < across_m:
            return f"needs a gap of {across_m:g} m, and an obstacle leaves {gap_m:.3g} m"
        return ""

    def require_room(self, track: Track) -> None:
        if why := self.misfit(track):
            raise UserError(
                f"A {self.words.noun} {self.length_m:g} m long is too large for {track.name}: "
                f"it {why}. Choose a wider track, or a smaller vehicle."
            )

    def action_meaning(self) -> dict[str, str | float]:
        """For exports: what an action asks for in SI units, and how late the vehicle obeys.

        Each text is a Python expression of `steering`, `throttle` and the names in `feel_names`.
        """
        return {}

    def response_rates(self) -> dict[str, float]:
        """How fast each of its motions dies down, per second, by the keys that set that rate."""
        return {}

    @kernel
    def rest_actuators(self) -> Action:
        return 0.0, 0.0

    @abstractmethod
    def outline(self) -> list[tuple[float, float]]:
        """The corners of its convex body, in its own frame."""

    @abstractmethod
    def feel(self, lane: Lane, state: AnyState) -> tuple[float, ...]:
        """A kernel: what a policy is told of its own motion, beside what its sensor sees."""

    @abstractmethod
    def actuate(
        self, actuators: Action, action: Action, angle: float, speed: float, spin: float, dt: float
    ) -> Action:
        """A kernel: the actuators `dt` seconds later."""

    @abstractmethod
    def accelerate(
        self, angle: float, velocity: Vector, spin: float, actuators: Action, around: Surroundings
    ) -> tuple[float, float, float]:
        """A kernel: the acceleration along the world's x and y, and of the spin."""

    @abstractmethod
    def speed_plan(self, track: Track) -> SpeedPlan:
        """The speed that its `expert` aims for at each place."""

    @abstractmethod
    def expert_action(
        self, lane: Lane, hazards: Hazards, plan: Sequence[float], state: AnyState, effort: float
    ) -> Action:
        """A kernel: what `expert` does. `effort` scales the speeds in `plan`."""

    @kernel
    def expert_offset(
        self, lane: Lane, hazards: Hazards, state: AnyState, progress: float
    ) -> float:
        """Where across the track its `expert` wants to be at `progress`."""
        return hazards.line_m

    def displaced(self, state: State, noise: Sequence[float], speed_share: float) -> State:
        """A nearby state, for recovery labels. `noise` is four standard normal values."""
        side_m, turn = (
            DISPLACED_M * self.terrain.size * self.size * noise[0],
            DISPLACED_RAD * noise[1],
        )
        cos, sin = math.cos(turn) * speed_share, math.sin(turn) * speed_share
        return replace(
            state,
            x=state.x - side_m * math.sin(state.angle),
            y=state.y + side_m * math.cos(state.angle),
            angle=state.angle + turn,
            vx=state.vx * cos - state.vy * sin,
            vy=state.vx * sin + state.vy * cos,
            spin=state.spin * speed_share,
        )

    def pursue(self, state: State, target: Vector, speed: float) -> Vector | None:
        """The action, not yet clipped, that makes for a point at a speed. It knows no track.

        Recovery labels use it to lead back to the teacher's path. With None there are none.
        """
        return None

    @kernel
    def rest_angle(self, heading: float) -> float:
        """Its angle as it stands on a track that runs along `heading`."""
        return heading

    @kernel
    def facing(self, state: AnyState) -> float:
        """The direction that its sensors look in."""
        return state.angle

    def turn_rate(self, state: State) -> float:
        """How fast its path is seen to bend, in radians a second."""
        return state.spin

    def sprite(self, state: State, body: Body = "coupe") -> list[tuple[Floats, Finish]]:
        """The solids that draw it, from the bottom up: each is the hull of its (x, y, height)."""
        return [(at_heights(self.outline(), 0.0), "body")]

    def tyre_marks(self, state: State) -> Floats | None:
        """The places at which it marks the road in this state, if it does."""
        return None

    def dust(self, track: Track, state: State, scatter: Floats) -> Iterable[tuple[Floats, Floats]]:
        """The place and velocity of each puff that it stirs up. `scatter` is a random vector."""
        return ()

    def engine_note(self, state: State) -> tuple[float, float]:
        """Hertz, and loudness from 0 to 1."""
        return 60 + 4 * state.speed, 0.5


def at_heights(outline: ArrayLike, *heights_m: float) -> Floats:
    """An outline's points at each of these heights, for a sprite."""
    return np.array([(x, y, z) for z in heights_m for x, y in np.asarray(outline).tolist()])
