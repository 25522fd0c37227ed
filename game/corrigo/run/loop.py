"""The one tick that the window, headless runs, exams and replays all advance."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corrigo.drivers.driver import Driver, Input, Teacher
from corrigo.drivers.expert import controller
from corrigo.run.control import Rule
from corrigo.store.lines import (
    FORMAT,
    PERSON,
    End,
    Failed,
    Header,
    Lapped,
    Line,
    Mode,
    PutBack,
    Tick,
)
from corrigo.store.recording import Recorder
from corrigo.world.physics import PHYSICS_VERSION, Failure, World
from corrigo.world.referee import Referee
from corrigo.world.state import NEUTRAL, Action, State, clip, tidy


class Run:
    """A vehicle on a track with its drivers. Every fact goes to each of `listeners` as a line."""

    def __init__(
        self,
        world: World,
        start: State,
        rule: Rule,
        *,
        policy: Driver | None = None,
        teacher: Teacher | None = None,
        teacher_name: str = "",
        pace_mps: float | None = None,
    ) -> None:
        self.world, self.state, self.policy = world, start, policy
        self._rule, self._teacher, self._teacher_name = rule, teacher, teacher_name
        self._pace_mps = pace_mps or controller(world.track, world.vehicle).plan.mean_pace_mps
        self.referee = Referee(world, start, self._pace_mps)
        self.listeners: list[Callable[[Line], None]] = []
        self.last: Tick | None = None
        self.ticks = 0

    def tick(self) -> Failure | None:
        """Let the drivers propose, decide who has control, step the world, judge, record."""
        state, referee = self.state, self.referee
        proposed = _tidy(self.policy.act(state)) if self.policy else None
        given = self._teacher.respond(state, self.last) if self._teacher else Input()
        control = self._rule(given)
        taught = _tidy(given.action)
        action = _blend(proposed or NEUTRAL, taught, control)

        after, impact = self.world.step(state, action)

        if proposed and any(control) and not (self.last and any(self.last.control)):
            referee.lap.counts["takeover"] += 1
        laps = len(referee.finished)
        person_drives = self._teacher_name == PERSON and any(control)
        self.state, failure = referee.judge(after, impact, may_stall=not person_drives)

        teacher = taught if self._teacher else None
        self.last = Tick(state, action, _tidy(control), proposed, teacher, given.hold)
        self.ticks += 1
        self.tell(self.last)
        if failure:
            self.tell(Failed(failure, after))
        if len(referee.finished) > laps:
            self.tell(Lapped(tidy(referee.finished[-1].seconds)))
        return failure

    def put_back(self) -> None:
        """A person's way out of being stuck. It is no failure, and gains no ground."""
        self.state = self.referee.put_back(self.state)
        self.tell(PutBack())

    def end(self) -> None:
        self.tell(End(self.state))

    def tell(self, line: Line) -> None:
        for listener in self.listeners:
            listener(line)

    def header(self, mode: Mode, reaction_ms: float = 0.0) -> Header:
        """The first line of this run's recording."""
        return Header(
            format=FORMAT,
            physics=PHYSICS_VERSION,
            mode=mode,
            teacher=self._teacher_name,
            device="keyboard" if self._teacher_name == PERSON else "script",
            reaction_ms=reaction_ms,
            seed=self.state.seed,
            pace_mps=self._pace_mps,
            vehicle=self.world.vehicle,
            track=self.world.track.spec,
        )


@contextmanager
def recorded(run: Run, folder: Path, header: Header) -> Iterator[Path]:
    """Write what the run does inside the block to a new recording."""
    with closing(Recorder(folder, header)) as recorder:
        run.listeners.append(recorder.write)
        yield recorder.path
        run.end()


def _tidy(pair: Action) -> Action:
    return tidy(clip(pair[0])), tidy(clip(pair[1]))


def _blend(policy: Action, teacher: Action, share: Action) -> Action:
    return (
        tidy(policy[0] + (teacher[0] - policy[0]) * share[0]),
        tidy(policy[1] + (teacher[1] - policy[1]) * share[1]),
    )
