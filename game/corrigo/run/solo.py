"""Many runs in which one driver is alone, as in an exam or a search for troubles."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, get_args

import numpy as np
from numpy.typing import NDArray

from corrigo.drivers.driver import Cues, Driver, InputSource, reset, vehicles_near
from corrigo.drivers.noise import DRIFT_S
from corrigo.drivers.own import FunctionPolicy
from corrigo.drivers.policy import NetworkPolicy, Policy, seed_at
from corrigo.drivers.teachers import Expert, SimulatedPlayer, Teacher
from corrigo.errors import UserError
from corrigo.names import PLAYERS
from corrigo.tracks.track import Floats
from corrigo.world.batch import Batch, RefereedBatch, Rows, States
from corrigo.world.physics import FAILURES, Failure, World
from corrigo.world.referee import Lap, Score
from corrigo.world.state import Action, State, ticks

MAX_FAILURES_PER_LAP = 20
Start = tuple[World, State]


@dataclass(frozen=True)
class Until:
    """A run ends after one lap, or sooner at one of these."""

    failures: int = MAX_FAILURES_PER_LAP
    seconds: float = 1e9


class Stretch(NamedTuple):
    """An unbroken part of one run, with a state for each tick."""

    run: int
    world: World
    states: States
    rooms_m: Floats
    """The spare room in each state."""
    held_up: NDArray[np.bool_]
    failure: Failure | None
    """What ended it. Then its last state is where it failed."""


class Pilot(Protocol):
    """A driver at the wheel of all the runs of a batch."""

    acts_together: bool
    """If it cannot act for many runs at once, they are driven one after another."""

    def actions(self, runs: Rows) -> Floats: ...

    def reset(self, run: int) -> None:
        """This vehicle has been respawned."""


class Solos:
    """A run from each start. `tremor` is the spread of the drifting noise on each action."""

    def __init__(
        self,
        who: Policy | Teacher,
        starts: Iterable[Start],
        until: Until = Until(),
        tremor: float = 0.0,
        keeps_paths: bool = False,
    ) -> None:
        self.batch = batch = RefereedBatch.of(starts)
        self.going = batch.all
        self.failed_at, self.bumped_at = list[State](), list[State]()
        self._pilot, self._until, self._tremor = _pilot_for(who, batch), until, tremor
        self._tremors = np.full((len(batch.all), 2), math.nan)
        self._ticks, self._most_ticks = batch.tallies["ticks"], ticks(until.seconds)
        self._log: list[tuple[NDArray[Any], ...]] | None = [] if keeps_paths else None

    def tick(self) -> None:
        """Advance every run that is still going."""
        self.going = self._tick(self.going)

    def finish(self, report: Callable[[float], None] | None = None) -> Self:
        """Drive the runs to their ends. `report` is told now and then what share is done."""
        groups = [self.going] if self._pilot.acts_together else list(self.going[:, None])
        for done, runs in enumerate(groups):
            while len(runs := self._tick(runs)):
                if report and self._ticks[runs[0]] % 64 == 0:
                    share = self.batch.tallies["laps"][runs].min()
                    report(
                        (done + max(share, self._ticks[runs[0]] / self._most_ticks)) / len(groups)
                    )
        self.going = self.going[:0]
        return self

    def laps(self) -> list[tuple[float, Lap]]:
        """For each run, the share of its lap that it has covered, and its time and failures."""
        tallies, kinds = self.batch.tallies, [*get_args(Failure), "bump", "pass"]
        counted = np.column_stack([tallies[x] for x in ("crashes_falls_stalls", "bumps", "passes")])
        columns = tallies["laps"].tolist(), tallies["ticks"].tolist(), counted.tolist()
        return [
            (min(covered, 1.0), Lap(taken, +Counter[str](dict(zip(kinds, counts, strict=True)))))
            for covered, taken, counts in zip(*columns, strict=True)
        ]

    @property
    def score(self) -> Score:
        return score_of(self.laps())

    def stretches(self) -> Iterator[Stretch]:
        """The paths that were kept, run after run."""
        assert self._log
        columns = map(np.concatenate, zip(*self._log, strict=True))
        runs, states, others, rooms_m, held_up, failures = columns
        order = runs.argsort(kind="stable")
        runs, failures = runs[order], failures[order]
        ends = np.flatnonzero((np.diff(runs, append=-1) != 0) | (failures > 0)) + 1
        for first, end in zip([0, *ends], ends, strict=False):
            run, at = int(runs[first]), order[first:end]
            failure = FAILURES[failures[end - 1]]
            path = States(states[at], others[at] if self.batch.has_traffic else None)
            yield Stretch(run, self.batch.world(run), path, rooms_m[at], held_up[at], failure)

    def _tick(self, runs: Rows) -> Rows:
        """Give those of these runs that go on."""
        batch, actions = self.batch, self._pilot.actions(runs)
        if self._log is not None:
            self._note(runs, np.zeros(len(runs), np.int64))
        if self._tremor:
            tremble = batch.worlds[0].code.tremble
            tremble(batch.states, runs, self._tremors, self._tremor, DRIFT_S, actions)
        bumps = batch.tallies["bumps"].copy() if batch.has_traffic else None
        has_news = batch.tick(runs, actions)
        if batch.jolts:
            bumped = np.flatnonzero(batch.tallies["bumps"] != bumps)
            self.bumped_at += map(batch.state, bumped.tolist())
        if has_news:
            failed, tallies = batch.failed(runs), batch.tallies
            if self._log is not None:
                self._note(failed, tallies["failure"][failed])
            for run in failed.tolist():
                self.failed_at.append(batch.state(run))
                self._pilot.reset(run)
            batch.respawn(failed)
            runs = runs[
                (tallies["laps"][runs] < 1) & (tallies["failures"][runs] < self._until.failures)
            ]
        return runs[:0] if len(runs) and self._ticks[runs[0]] >= self._most_ticks else runs

    def _note(self, runs: Rows, failures: Rows) -> None:
        assert self._log is not None
        # As plain bytes, because numpy is slow to copy and join records field by field.
        states = self.batch.states.view(f"V{self.batch.states.itemsize}")[runs]
        others = self.batch.others.view(f"V{self.batch.others.itemsize}")[runs]
        self._log.append(
            (runs, states, others, self.batch.spare_rooms(runs), self.batch.held_up(runs), failures)
        )


def score_of(laps: Sequence[tuple[float, Lap]]) -> Score:
    """The score of runs of one lap each."""
    finished = [lap for covered, lap in laps if covered >= 1]
    unfinished = (lap for covered, lap in laps if covered < 1)
    return Score.of(float(sum(covered for covered, _ in laps)), finished, unfinished)


def is_fast(who: Policy | Teacher) -> bool:
    """Whether its runs take no work in Python for each of them, so that many laps cost little."""
    if isinstance(who, NetworkPolicy):
        return who.network.takes_batches and not who.config.sensor.is_picture
    return isinstance(who, Expert) and not who.policy


def _pilot_for(who: Policy | Teacher, batch: Batch) -> Pilot:
    if isinstance(who, NetworkPolicy):
        return _Network(who, batch)
    own = who.policy if isinstance(who, Expert) else who
    if isinstance(own, FunctionPolicy) and own.takes_batches:
        return _Module(own, batch)
    return _Expert(batch) if is_fast(who) else _OneByOne(who, batch)


class _Network:
    acts_together = True

    def __init__(self, policy: NetworkPolicy, batch: Batch) -> None:
        self._policy, self._batch = policy, batch
        self._memories: list[Any] = [None] * len(batch.all)

    def actions(self, runs: Rows) -> Floats:
        policy, seen = self._policy, self._policy.config.sensor.sense(self._batch, runs)
        if policy.is_reactive:
            actions, _ = policy.step_all(seen, self._memories[: len(runs)], range(len(runs)))
        else:
            seeds = [seed_at(self._batch.state(run)) for run in runs.tolist()]
            actions, memories = policy.step_all(seen, [self._memories[i] for i in runs], seeds)
            for run, memory in zip(runs, memories, strict=True):
                self._memories[run] = memory
        if not math.isfinite(actions.sum()):
            raise UserError("The model gave an action that is not a finite number.")
        return actions.astype(float, order="C")

    def reset(self, run: int) -> None:
        self._memories[run] = None


@dataclass
class _Module:
    policy: FunctionPolicy
    batch: Batch
    acts_together: bool = True

    def actions(self, runs: Rows) -> Floats:
        seen = self.policy.config.sensor.sense(self.batch, runs)
        return self.policy.actions(seen).astype(float, order="C")

    def reset(self, run: int) -> None:
        """It has no memory."""


@dataclass
class _Expert:
    batch: Batch
    acts_together: bool = True

    def actions(self, runs: Rows) -> Floats:
        return self.batch.expert_actions(runs)

    def reset(self, run: int) -> None:
        """It has no memory."""


class _OneByOne:
    """A user's function or a simulated player, which is asked for one run at a time."""

    def __init__(self, who: Policy | Teacher, batch: Batch) -> None:
        # A built-in player is made anew for each run, so its runs share nothing.
        self.acts_together = isinstance(who, SimulatedPlayer) and who.name in PLAYERS
        self._who, self._batch, self._drivers = who, batch, dict[int, Driver]()

    def actions(self, runs: Rows) -> Floats:
        states = {run: self._batch.state(run) for run in runs.tolist()}
        return np.array([self._driver(run, x).act(x) for run, x in states.items()], float)

    def reset(self, run: int) -> None:
        reset(self._drivers[run])

    def _driver(self, run: int, state: State) -> Driver:
        if run not in self._drivers:
            who, world = self._who, self._batch.world(run)
            if isinstance(who, Teacher):
                self._drivers[run] = _AtTheWheel(who.join(world, "drive", state.seed), world)
            else:
                self._drivers[run] = who.on(world.track)
        return self._drivers[run]


@dataclass(frozen=True)
class _AtTheWheel:
    """A teacher who has control throughout."""

    teacher: InputSource
    world: World

    def act(self, state: State) -> Action:
        cues = Cues(in_control=True, vehicles=vehicles_near(self.world.track, state))
        return self.teacher.respond(state, cues).action

    def reset(self) -> None:
        self.teacher.reset()
