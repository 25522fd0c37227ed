"""The scripted teachers by name, and how they decide to take over."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

from corrigo.drivers.actor import Actor, import_function
from corrigo.drivers.driver import Driver, Input, Teacher
from corrigo.drivers.expert import Expert, controller
from corrigo.drivers.keys import EFFORT, Keys
from corrigo.errors import unknown
from corrigo.names import REACTION_MS, TeacherName
from corrigo.store.design import Design
from corrigo.store.lines import Called, Line, Paced, Rewound, Tick
from corrigo.tracks.track import Track
from corrigo.world.state import TICK_S, State, ticks
from corrigo.world.vehicles import Vehicle

FORESIGHT_S = 0.75
"""From what it sees. At its usual delay that is half a second from now."""
NEAR_EDGE_M = 0.5
ASTRAY_M = {"car": 2.0, "quad": 1.1}
"""Where the road is wide, nobody waits for the wall before they see that it is going wrong."""
CALM_S = 0.5
AFTER_REWIND_S = 2.5
TOO_FAST = 1.1
TOO_SLOW = 0.25
PATIENCE_S = 1.5


@dataclass(frozen=True)
class Scripted:
    """A scripted teacher's settings. Only `keys` has a delay."""

    name: str
    delay_ms: float = REACTION_MS
    actor: Actor | None = None
    """Somebody's own teacher, which answers as `expert` does."""

    @property
    def is_keys(self) -> bool:
        return self.name == "keys" and self.actor is None

    def wishes(self, track: Track, vehicle: Vehicle) -> Driver:
        """What the teacher wants to do, before any delay and noise."""
        if self.actor:
            return self.actor.on(track)
        return (
            controller(track, vehicle, fmean(EFFORT))
            if self.name == "keys"
            else controller(track, vehicle)
        )

    def driving(self, track: Track, vehicle: Vehicle, seed: int) -> Expert | Keys:
        """The teacher giving input at every tick."""
        if self.is_keys:
            return Keys(track, vehicle, seed, self.delay_ms)
        return Expert(self.wishes(track, vehicle))

    def watching(self, track: Track, vehicle: Vehicle, seed: int) -> Teacher:
        """The teacher with its hands off the keys until it sees trouble."""
        return Watchful(self.driving(track, vehicle, seed), track, vehicle)

    def on_call(self, track: Track, vehicle: Vehicle, seed: int) -> Teacher:
        """The teacher with its hands off the keys until the learner calls."""
        return OnCall(self.driving(track, vehicle, seed), self.delay_ms / 1000 * self.is_keys)


def teacher_for(typed: str, design: Design, delay_ms: float = REACTION_MS) -> Scripted:
    """`expert`, `keys` or `module:function`, which sees what a learner of this design sees."""
    if ":" in typed:
        return Scripted(typed[:80], actor=import_function(typed, design))
    if typed.lower() not in get_args(TeacherName):
        raise unknown("teacher", typed, [*get_args(TeacherName), "module:function"])
    return Scripted(typed.lower(), delay_ms)


class OnCall:
    """Drives from a reaction time after a call begins until the call ends."""

    def __init__(self, teacher: Teacher, delay_s: float) -> None:
        self._teacher, self._delay_s = teacher, delay_s
        self._called_s: float | None = None
        self._speed = 1.0

    def respond(self, state: State, last: Tick | None) -> Input:
        given = self._teacher.respond(state, last)
        if self._called_s is None:
            return Input()
        self._called_s += TICK_S / self._speed
        return given if self._called_s > self._delay_s else Input()

    def hear(self, line: Line) -> None:
        self._teacher.hear(line)
        if isinstance(line, Called):
            self._called_s = 0.0 if line.on else None
        elif isinstance(line, Paced):
            self._speed = line.speed


class Watchful:
    """Takes over when an edge is near or the speed is far off, and lets go after some calm."""

    def __init__(self, teacher: Expert | Keys, track: Track, vehicle: Vehicle) -> None:
        self._teacher, self._track, self._vehicle = teacher, track, vehicle
        self._controller = controller(track, vehicle)
        self._alert = self._slow = 0

    def respond(self, state: State, last: Tick | None) -> Input:
        given = self._teacher.respond(state, last)
        seen = self._teacher.seen or state
        pace = seen.speed / self._controller.plan.speed_at(seen.progress)
        self._slow = self._slow + 1 if pace < TOO_SLOW else 0
        if pace > TOO_FAST or self._slow > ticks(PATIENCE_S) or self._nears_edge(seen):
            self._alert = max(self._alert - 1, ticks(CALM_S))
        else:
            self._alert -= 1
        return given if self._alert > 0 else Input()

    def hear(self, line: Line) -> None:
        self._teacher.hear(line)
        if isinstance(line, Rewound):
            self._alert = ticks(AFTER_REWIND_S)

    def _nears_edge(self, state: State) -> bool:
        # A car goes where it points. A quadcopter's spin does not bend its path.
        turn = state.spin * FORESIGHT_S / 2 if self._vehicle.kind == "car" else 0.0
        cos, sin = math.cos(turn), math.sin(turn)
        x = state.x + (state.vx * cos - state.vy * sin) * FORESIGHT_S
        y = state.y + (state.vx * sin + state.vy * cos) * FORESIGHT_S
        progress, offset = self._track.locate(x, y, state.progress)
        room = self._track.half_width_at(progress) - abs(offset) - self._vehicle.width_m / 2
        astray = abs(offset - self._controller.offset_at(state, progress))
        return room < NEAR_EDGE_M or astray > ASTRAY_M[self._vehicle.kind]
