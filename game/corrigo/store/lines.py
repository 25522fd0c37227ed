"""The kinds of line in a recording. docs/formats.md describes them for other tools."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from corrigo.names import MAX_DELAY_MS, MOST_TRAFFIC
from corrigo.tracks.spec import TrackSpec
from corrigo.world.physics import Failure
from corrigo.world.state import Action, State
from corrigo.world.vehicles.base import Vehicle

FORMAT = 3
PERSON = "person"

Mode = Literal["record", "correct", "dagger", "drill", "ask", "race", "corner"]
"""Which rule turns a recording's input into labels. `learn/data/rules.py` has them."""
Word = Annotated[str, Meta(max_length=200)]
Tags = Annotated[dict[Word, Word], Meta(max_length=50)]
TickNumber = Annotated[int, Meta(ge=0, le=2**40)]
Share = Annotated[float, Meta(ge=0, le=1)]
Control = tuple[Share, Share]
"""The teacher's share of (steering, throttle): 1 theirs, 0 the policy's, else handing back."""


class Header(Struct, frozen=True, tag="header", kw_only=True):
    """The first line: everything about the run that does not change."""

    format: Annotated[int, Meta(ge=1)]
    physics: int
    mode: Mode
    teacher: Annotated[str, Meta(max_length=80)]
    device: Annotated[str, Meta(max_length=80)]
    reaction_ms: Annotated[float, Meta(ge=0, le=MAX_DELAY_MS)]
    seed: int
    pace_mps: Annotated[float, Meta(gt=0, le=1000)]
    vehicle: Vehicle
    track: TrackSpec
    tags: Tags | UnsetType = UNSET
    """The user's own notes, such as a participant and a condition."""
    plain: bool = False
    """Whether it was collected for the textbook algorithm, and so has the textbook's labels."""
    traffic: Annotated[int, Meta(ge=0, le=MOST_TRAFFIC)] = 0
    """How many other vehicles share the track."""


class Tick(Struct, frozen=True, tag="tick", omit_defaults=True, gc=False):
    """The state before acting, what was executed, and what each driver asked for."""

    state: State
    action: Action
    control: Control
    policy: Action | None = None
    teacher: Action | None = None
    hold: bool = False
    """The teacher claimed both axes, as a person does with Space."""

    def takes_over(self, before: Tick | None) -> bool:
        """`before` is None at the start and after a rewind."""
        return bool(self.policy) and any(self.control) and not (before and any(before.control))


class Failed(Struct, frozen=True, tag="failure"):
    """The tick before this line ended in a failure, in `state`. The next starts at the respawn."""

    kind: Failure
    state: State


class Bumped(Struct, frozen=True, tag="bump"):
    """The tick before this line began with a bump, which changed its velocity this much."""

    jolt_mps: Annotated[float, Meta(ge=0, le=1e4)]


class Lapped(Struct, frozen=True, tag="lap"):
    """The tick before this line finished a lap."""

    seconds: float


class PutBack(Struct, frozen=True, tag="put_back"):
    """The person asked to be put back on the centre line."""

    behind: bool = False
    """Whether the vehicle went back from an obstacle in its way. In format 1 it went past it."""


class Swapped(Struct, frozen=True, tag="policy"):
    """From here on this round of the learner drives."""

    round: int


class Rewound(Struct, frozen=True, tag="rewind"):
    """The world was put back to `state`, that of this earlier tick. What came between is void."""

    tick: TickNumber
    state: State


class Erased(Struct, frozen=True, tag="erase", omit_defaults=True):
    """Ticks from `first` up to `end` have no labels, or with `undo` have them again."""

    first: TickNumber
    end: TickNumber
    undo: bool = False


class Paced(Struct, frozen=True, tag="speed"):
    """From here on the game runs at this share of real time."""

    speed: Annotated[float, Meta(ge=0.1, le=1)]


class Waited(Struct, frozen=True, tag="wait"):
    """The teacher sat through a countdown."""

    seconds: Annotated[float, Meta(ge=0, le=3600)]


class Called(Struct, frozen=True, tag="call"):
    """The learner began or stopped calling for help."""

    on: bool


class End(Struct, frozen=True, tag="end"):
    """The run was closed in this state. A recording that was cut short has no such line."""

    state: State


Line = (
    Tick | Failed | Bumped | Lapped | PutBack | Swapped | Rewound | Erased | Paced | Waited
    | Called | End
)  # fmt: skip
Moved = Failed | PutBack | Rewound
"""After one of these lines the vehicle is somewhere else."""
