"""The states of many runs in one array, and the compiled calls that work on them."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.kernels import dtype_of
from corrigo.tracks.track import Floats
from corrigo.world.atlas import Atlas, joined_atlas
from corrigo.world.chance import SEED, draws_for, draws_needed
from corrigo.world.judging import Tally, begin, note_touch
from corrigo.world.state import Other, OtherRow, State, StateRow

if TYPE_CHECKING:
    from corrigo.world.physics import World

Rows = NDArray[np.int64]
"""The numbers of some of a batch's runs."""

STATE, OTHER, TALLY = dtype_of(StateRow), dtype_of(OtherRow), dtype_of(Tally)
FIRST: Rows = np.zeros(1, np.int64)
_ROW = struct.Struct("=9d2q3dq")
"""The same fields as `STATE`. For a single state this is several times as fast as numpy."""
_OTHER = struct.Struct(_ROW.format + "3d")
_ALONE = np.zeros((1, 0), OTHER)

MAY_TOUCH_WIDTHS, NEAR_MISS_WIDTHS, TOUCHING_WIDTHS = 0.3, 0.2, 0.08
"""Gaps between two vehicles: one that pymunk must look at, a near miss, and a bump."""
BUMP_ROOM_M = -1000.0
"""The spare room of a vehicle that is about to bump another. No near miss has as little."""
CLEAR_LENGTHS = 1.6
"""A vehicle is not put back within this many of its lengths of another."""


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


def _packed_others(states: Sequence[State], width: int) -> NDArray[Any]:
    """A row of this many places for each state's other vehicles."""
    rows = bytearray()
    for state in states if width else ():
        for o in state.others:
            rows += _OTHER.pack(*o[:6], *o.actuators, o.progress, 0, 0, 1, 1, 1, 0, *o[8:])
        rows += bytes(_OTHER.size * (width - len(state.others)))
    return np.frombuffer(rows, OTHER).reshape(len(states), width)


def _with_others(state: State, others: NDArray[Any]) -> State:
    rows = _OTHER.iter_unpack(others.tobytes())
    listed = (Other(*x[:6], x[6:8], x[8], *x[-3:]) for x in rows if x[-1])  # type: ignore[call-arg]
    return replace(state, others=tuple(listed))


class States(Sequence[State]):
    """An array of states that reads like a list. `rows["x"]` is a whole column."""

    def __init__(self, rows: NDArray[Any], others: NDArray[Any] | None = None) -> None:
        """`others` has a row of other vehicles for each state, if there are any."""
        self.rows, self._others = np.ascontiguousarray(rows).view(STATE), others

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, at: int) -> State: ...
    @overload
    def __getitem__(self, at: slice) -> States: ...
    def __getitem__(self, at: int | slice) -> State | States:
        others = None if self._others is None else self._others[at]
        if isinstance(at, slice):
            return States(self.rows[at], others)
        state = _unpacked(_ROW.unpack(self.rows[at].tobytes()))
        return state if others is None else _with_others(state, others)

    def __iter__(self) -> Iterator[State]:
        states = map(_unpacked, _ROW.iter_unpack(self.rows.tobytes()))
        return (
            states
            if self._others is None
            else map(_with_others, states, self._others, strict=False)
        )

    @property
    def points(self) -> Floats:
        return np.column_stack([self.rows["x"], self.rows["y"]])


class Batch:
    """Runs of one vehicle, each in one of `worlds`. A single run is a batch of one."""

    def __init__(
        self, worlds: tuple[World, ...], rows: bytearray, draws: Floats, others: NDArray[Any]
    ) -> None:
        self.worlds, self._bytes, self.draws, self.others = worlds, rows, draws, others
        self.states: NDArray[Any] = np.frombuffer(rows, STATE)
        self.atlas = worlds[0].atlas if len(worlds) == 1 else _joined(worlds)
        self.all = FIRST if len(draws) == 1 else np.arange(len(draws), dtype=np.int64)

    @classmethod
    def of(cls, starts: Iterable[tuple[World, State]], worlds: Iterable[World] = ()) -> Self:
        """A run for each of these states. Runs may later be restarted in the further `worlds`."""
        numbers = {world: i for i, world in enumerate(dict.fromkeys(worlds))}
        starts = list(starts)
        rows = b"".join(_packed(s, numbers.setdefault(world, len(numbers))) for world, s in starts)
        states = [state for _, state in starts]
        others = _packed_others(states, max(len(state.others) for state in states))
        width = draws_needed(max(len(world.track.spec.obstacles) for world in numbers))
        draws = np.zeros((len(rows) // _ROW.size, width))
        draws[:, SEED] = -1
        (batch := cls(tuple(numbers), bytearray(rows), draws, others)).redraw()
        return batch

    @classmethod
    def of_one(cls, world: World, state: State) -> Self:
        """This does not load the compiled code. Its state must only be changed with `become`."""
        draws = _draws_of(world, state.seed, state.progress)
        return cls((world,), bytearray(_packed(state)), draws, _others_of(state))

    def become(self, state: State) -> None:
        """Give a batch of one another state."""
        self._bytes[:], self.others = _packed(state), _others_of(state)
        self.draws = _draws_of(self.worlds[0], state.seed, state.progress)

    @property
    def has_traffic(self) -> bool:
        return self.others.size > 0

    def state(self, run: int = 0) -> State:
        state = _unpacked(_ROW.unpack_from(self._bytes, run * _ROW.size))
        return _with_others(state, self.others[run]) if self.has_traffic else state

    def set_others(self, run: int, state: State) -> None:
        """Give this run the state's other vehicles, or as many as it has places for."""
        state = replace(state, others=state.others[: self.others.shape[1]])
        self.others[run] = _packed_others([state], self.others.shape[1])[0]

    def world(self, run: int) -> World:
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
            world.constants, self.atlas, self.states, self.draws, self.others, runs, effort, actions
        )
        return actions

    def spare_rooms(self, runs: Rows) -> Floats:
        """Metres to the nearest edge, obstacle or vehicle, beyond what would be a near miss."""
        rooms_m = np.empty(len(runs))
        self.worlds[0].code.spare_rooms(self.atlas, self.states, self.draws, runs, rooms_m)
        if self.has_traffic:
            gaps, width_m = self._gaps_in_widths(runs), self.worlds[0].vehicle.width_m
            rooms_m = np.minimum(rooms_m, (gaps - NEAR_MISS_WIDTHS) * width_m)
            rooms_m[gaps < TOUCHING_WIDTHS] = BUMP_ROOM_M
        return rooms_m

    def held_up(self, runs: Rows) -> NDArray[np.bool_]:
        """For each run, whether it follows a slow vehicle although there is room to pass."""
        world, found = self.worlds[0], np.zeros(len(runs), bool)
        if self.has_traffic:
            world.code.held_up(
                world.constants, self.atlas, self.states, self.draws, self.others, runs, found
            )
        return found

    def bump(self, runs: Rows) -> dict[int, float]:
        """Bounce vehicles that are about to touch. Gives the change of speed of each that did."""
        from corrigo.world.bumps import solve

        jolts, vehicle = {}, self.worlds[0].vehicle
        for run in runs[self._gaps_in_widths(runs) < MAY_TOUCH_WIDTHS].tolist():
            near = self._others_within(run, 3 * vehicle.length_m)
            if jolt := solve(vehicle, [self.states[run], *(self.others[run, i] for i in near)])[0]:
                jolts[run] = jolt
        return jolts

    def drive_traffic(self, runs: Rows, were_at_m: Floats) -> Rows:
        """Advance the others of runs that have moved on from this progress. Gives their passes."""
        world, passes = self.worlds[0], np.zeros(len(runs), np.int64)
        world.code.drive_traffic(
            world.constants, self.atlas, self.states, self.draws, self.others, runs,
            were_at_m, passes,
        )  # fmt: skip
        return passes

    def _gaps_in_widths(self, runs: Rows) -> Floats:
        world, gaps_m = self.worlds[0], np.empty(len(runs))
        world.code.gaps_to_others(
            world.constants, self.atlas, self.states, self.others, runs, gaps_m
        )
        return gaps_m / world.vehicle.width_m

    def _others_within(self, run: int, reach_m: float) -> Rows:
        others = self.others[run]
        apart_m = np.abs(others["progress"] - self.states["progress"][run])
        return np.flatnonzero((others["pace"] > 0) & (apart_m < reach_m))


class RefereedBatch(Batch):
    """Runs whose progress and failures are counted, in the array `tallies`."""

    def __init__(
        self, worlds: tuple[World, ...], rows: bytearray, draws: Floats, others: NDArray[Any]
    ) -> None:
        super().__init__(worlds, rows, draws, others)
        self.jolts: dict[int, float] = {}
        """For each run that touched another vehicle in the last tick, its change of speed."""
        self.tallies: NDArray[Any] = np.zeros(len(draws), TALLY)
        its: Any = self.atlas.worlds
        its, columns = its[self.states["world"]], self.tallies.view(np.recarray)
        begin(columns, self.states["progress"], its["length"], its["pace_mps"])  # type: ignore[arg-type]

    def tick(self, runs: Rows, actions: Floats, may_stall: bool = True) -> bool:
        """Move and judge these runs. One that fails stays where it failed, until it is respawned.

        Gives whether there is news: a failure, the end of a lap, or the need to `redraw`.
        """
        world, has_traffic = self.worlds[0], self.has_traffic
        if has_traffic:
            self.jolts = jolts = self.bump(runs)
            were_at_m = self.states["progress"][runs]
            for run in jolts:
                note_touch(self.tallies[run])
        has_news: bool = world.code.tick(
            world.constants, self.atlas, self.states, self.draws, runs, self.tallies,
            actions, may_stall,
        )  # fmt: skip
        if has_traffic:
            self.tallies["passes"][runs] += self.drive_traffic(runs, were_at_m)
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
        clear_m = CLEAR_LENGTHS * world.vehicle.length_m
        for _ in range(4 * self.others.shape[1] + 1):
            world.code.put_back(
                world.constants, self.atlas, self.states, self.draws, runs, self.tallies, behind
            )
            if not self.has_traffic:
                return
            runs = runs[[len(self._others_within(run, clear_m)) > 0 for run in runs]]
            # Other vehicles send it back, so that failing among them gains no places.
            self.states["progress"][runs] -= clear_m / 2
            behind = True

    def restart(self, runs: Rows, anywhere: bool, varied: bool) -> None:
        """Begin the next episode of these runs, which follows from the seed of their last."""
        world = self.worlds[0]
        world.code.restart(
            world.constants, self.atlas, self.states, self.draws, runs, self.tallies,
            anywhere, varied,
        )  # fmt: skip

    def resume(self, run: int, world: World, state: State) -> None:
        """Begin this run again, from a given state."""
        at = run * _ROW.size
        self._bytes[at : at + _ROW.size] = _packed(state, self.worlds.index(world))
        self.set_others(run, state)
        begin(self.tallies[run], state.progress, world.track.length, world.plan.mean_pace_mps)
        self.draws[run, SEED] = -1


def _others_of(state: State) -> NDArray[Any]:
    return _packed_others([state], len(state.others)) if state.others else _ALONE


def _draws_of(world: World, seed: int, progress: float) -> Floats:
    track = world.track
    return np.frombuffer(draws_for(track.lane, seed, progress, len(track.spec.obstacles)))[None]


@lru_cache(maxsize=8)
def _joined(worlds: tuple[World, ...]) -> Atlas:
    return joined_atlas([world.atlas for world in worlds])
