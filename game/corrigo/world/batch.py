"""The states of many runs in one array, and the compiled calls that work on them."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from corrigo.kernels import dtype_of
from corrigo.tracks.track import Floats
from corrigo.world.atlas import Atlas, joined_atlas
from corrigo.world.chance import SEED, draws_for, draws_needed
from corrigo.world.judging import Tally, begin
from corrigo.world.state import State, StateRow

if TYPE_CHECKING:
    from corrigo.world.physics import World

Rows = NDArray[np.int64]
"""The numbers of some of a batch's runs."""

STATE, TALLY = dtype_of(StateRow), dtype_of(Tally)
FIRST: Rows = np.zeros(1, np.int64)
_ROW = struct.Struct("=9d2q3dq")
"""The same fields as `STATE`. For a single state this is several times as fast as numpy."""


def _packed(s: State, world: int = 0) -> bytes:
    return _ROW.pack(
        s.x, s.y, s.angle, s.vx, s.vy, s.spin, *s.actuators, s.progress,
        s.clock, s.seed, s.grip, s.mass, s.gust, world,
    )  # fmt: skip


def _unpacked(row: tuple[Any, ...]) -> State:
    x, y, angle, vx, vy, spin, first, second, progress, clock, seed, grip, mass, gust, _ = row
    return State(
        x, y, angle, vx, vy, spin, (first, second), progress, clock, seed, grip, mass, gust
    )


class States(Sequence[State]):
    """An array of states that reads like a list. `rows["x"]` is a whole column."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self.rows = np.ascontiguousarray(rows).view(STATE)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, at: int) -> State: ...
    @overload
    def __getitem__(self, at: slice) -> "States": ...
    def __getitem__(self, at: int | slice) -> "State | States":
        if isinstance(at, slice):
            return States(self.rows[at])
        return _unpacked(_ROW.unpack(self.rows[at].tobytes()))

    def __iter__(self) -> Iterator[State]:
        return map(_unpacked, _ROW.iter_unpack(self.rows.tobytes()))

    @property
    def points(self) -> Floats:
        return np.column_stack([self.rows["x"], self.rows["y"]])


class Batch:
    """Runs of one vehicle, each in one of `worlds`. A single run is a batch of one."""

    def __init__(self, worlds: tuple["World", ...], rows: bytearray, draws: Floats) -> None:
        self.worlds, self._bytes, self.draws = worlds, rows, draws
        self.states: NDArray[Any] = np.frombuffer(rows, STATE)
        self.atlas = worlds[0].atlas if len(worlds) == 1 else _joined(worlds)
        self.all = FIRST if len(draws) == 1 else np.arange(len(draws), dtype=np.int64)

    @classmethod
    def of(cls, starts: Iterable[tuple["World", State]], worlds: Iterable["World"] = ()) -> Self:
        """A run for each of these states. Runs may later be restarted in the further `worlds`."""
        numbers = {world: i for i, world in enumerate(dict.fromkeys(worlds))}
        rows = b"".join(_packed(s, numbers.setdefault(world, len(numbers))) for world, s in starts)
        width = draws_needed(max(len(world.track.spec.obstacles) for world in numbers))
        draws = np.zeros((len(rows) // _ROW.size, width))
        draws[:, SEED] = -1
        (batch := cls(tuple(numbers), bytearray(rows), draws)).redraw()
        return batch

    @classmethod
    def of_one(cls, world: "World", state: State) -> Self:
        """This does not load the compiled code. Its state must only be changed with `become`."""
        return cls(
            (world,), bytearray(_packed(state)), _draws_of(world, state.seed, state.progress)
        )

    def become(self, state: State) -> None:
        """Give a batch of one another state."""
        self._bytes[:] = _packed(state)
        self.draws = _draws_of(self.worlds[0], state.seed, state.progress)

    def state(self, run: int = 0) -> State:
        return _unpacked(_ROW.unpack_from(self._bytes, run * _ROW.size))

    def world(self, run: int) -> "World":
        return self.worlds[int(self.states["world"][run])]

    def redraw(self) -> None:
        """Draw gusts and boulders for the runs that have gone beyond those that they had."""
        listed = np.empty_like(self.all)
        count = self.worlds[0].code.redraw(self.atlas, self.states, self.draws, listed)
        for run in listed[:count].tolist():
            state = self.state(run)
            drawn = _draws_of(self.world(run), state.seed, state.progress)[0]
            self.draws[run, : len(drawn)] = drawn

    def expert_actions(self, runs: Rows, effort: float = 1.0) -> Floats:
        world, actions = self.worlds[0], np.empty((len(runs), 2))
        world.code.expert(
            world.constants, self.atlas, self.states, self.draws, runs, effort, actions
        )
        return actions

    def spare_rooms(self, runs: Rows) -> Floats:
        """Metres to the nearest edge or obstacle, beyond what would be a near miss."""
        rooms_m = np.empty(len(runs))
        self.worlds[0].code.spare_rooms(self.atlas, self.states, self.draws, runs, rooms_m)
        return rooms_m


class RefereedBatch(Batch):
    """Runs whose progress and failures are counted, in the array `tallies`."""

    def __init__(self, worlds: tuple["World", ...], rows: bytearray, draws: Floats) -> None:
        super().__init__(worlds, rows, draws)
        self.tallies: NDArray[Any] = np.zeros(len(draws), TALLY)
        its: Any = self.atlas.worlds
        its, columns = its[self.states["world"]], self.tallies.view(np.recarray)
        begin(columns, self.states["progress"], its["length"], its["pace_mps"])  # type: ignore[arg-type]

    def tick(self, runs: Rows, actions: Floats, may_stall: bool = True) -> bool:
        """Move and judge these runs. One that fails stays where it failed, until it is respawned.

        Gives whether there is news: a failure, the end of a lap, or the need to `redraw`.
        """
        world = self.worlds[0]
        has_news: bool = world.code.tick(
            world.constants, self.atlas, self.states, self.draws, runs, self.tallies,
            actions, may_stall,
        )  # fmt: skip
        return has_news

    def failed(self, runs: Rows) -> Rows:
        """Those of these runs that failed in their last tick."""
        return runs[self.tallies["failure"][runs] > 0]

    def respawn(self, runs: Rows) -> None:
        """Stand these vehicles a length beyond their furthest progress. This also redraws."""
        ahead_m = self.worlds[0].vehicle.length_m
        self.states["progress"][runs] = self.tallies["front_m"][runs] + ahead_m
        self.redraw()
        self.put_back(runs, behind=False)

    def put_back(self, runs: Rows, behind: bool) -> None:
        """Stand these vehicles at the first clear place from their progress on, or behind it."""
        world = self.worlds[0]
        world.code.put_back(
            world.constants, self.atlas, self.states, self.draws, runs, self.tallies, behind
        )

    def restart(self, runs: Rows, anywhere: bool, varied: bool) -> None:
        """Begin the next episode of these runs, which follows from the seed of their last."""
        world = self.worlds[0]
        world.code.restart(
            world.constants, self.atlas, self.states, self.draws, runs, self.tallies,
            anywhere, varied,
        )  # fmt: skip

    def resume(self, run: int, world: "World", state: State) -> None:
        """Begin this run again, from a given state."""
        at = run * _ROW.size
        self._bytes[at : at + _ROW.size] = _packed(state, self.worlds.index(world))
        begin(self.tallies[run], state.progress, world.track.length, world.plan.mean_pace_mps)
        self.draws[run, SEED] = -1


def _draws_of(world: "World", seed: int, progress: float) -> Floats:
    track = world.track
    return np.frombuffer(draws_for(track.lane, seed, progress, len(track.spec.obstacles)))[None]


@lru_cache(maxsize=8)
def _joined(worlds: tuple["World", ...]) -> Atlas:
    return joined_atlas([world.atlas for world in worlds])
