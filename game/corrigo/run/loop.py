"""The one tick that the window, headless runs, exams and replays all advance."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corrigo.drivers.driver import Driver, Input, Teacher
from corrigo.drivers.expert import controller
from corrigo.run.control import Rule, Takeover
from corrigo.store.lines import (
    FORMAT,
    PERSON,
    End,
    Failed,
    Header,
    Lapped,
    Line,
    Mode,
    Paced,
    PutBack,
    Rewound,
    Tick,
    Waited,
)
from corrigo.store.recording import Recorder
from corrigo.world.physics import PHYSICS_VERSION, Failure, World
from corrigo.world.referee import Referee
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, clip, ticks, tidy

REWIND_S = 2.0
REWIND_WAIT_S = 1.0
HISTORY_S = 30.0
_NO_INPUT = Input()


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
        self._rule, self._teacher, self.teacher_name = rule, teacher, teacher_name
        self._pace_mps = pace_mps or controller(world.track, world.vehicle).plan.mean_pace_mps
        self.referee = Referee(world, start, self._pace_mps)
        self.listeners: list[Callable[[Line], None]] = [teacher.hear] if teacher else []
        self.last: Tick | None = None
        self.afterwards: list[Callable[[Line], None]] = []
        """Listeners that may add lines of their own, and so hear a tick once it is all told."""
        self.ticks = self.failures = 0
        self.seconds = 0.0
        """Real time: ticks at the game's speed, and countdowns."""
        self.speed = 1.0
        self.rewinds_failures = False
        self.disturb: Callable[[Action, Action], Action] | None = None
        """From the policy's action and the intended one, to the one that is executed."""
        self._rewound_at = -ticks(HISTORY_S)
        self._history: deque[tuple[int, State]] = deque(maxlen=ticks(HISTORY_S))

    def tick(self) -> Failure | None:
        """Let the drivers propose, decide who has control, step the world, judge, record."""
        state, referee = self.state, self.referee
        proposed = tidy_pair(self.policy.act(state)) if self.policy else None
        given = self._teacher.respond(state, self.last) if self._teacher else _NO_INPUT
        control = self._rule(given)
        taught = tidy_pair(given.action) if self._teacher else None
        action = proposed or NEUTRAL
        if taught:
            action, control = _blend(action, taught, control), tidy_pair(control)
        if self.disturb and proposed:
            action = tidy_pair(self.disturb(proposed, action))

        after, impact = self.world.step(state, action)

        tick = Tick(state, action, control, proposed, taught, given.hold)
        if tick.takes_over(self.last):
            referee.lap.counts["takeover"] += 1
        laps = len(referee.finished)
        person_drives = self.teacher_name == PERSON and any(control)
        self.state, failure = referee.judge(after, impact, may_stall=not person_drives)

        self.last = tick
        self._history.append((self.ticks, state))
        self.ticks += 1
        self.failures += failure is not None
        self.seconds += TICK_S / self.speed
        lines: list[Line] = [tick]
        if failure:
            lines.append(Failed(failure, after))
        if len(referee.finished) > laps:
            lines.append(Lapped(tidy(referee.finished[-1].seconds)))
        for listener in (*self.listeners, *self.afterwards):
            for line in lines:
                listener(line)
        # Not twice running, or a place that the teacher cannot save would never be left.
        if (
            failure
            and self.rewinds_failures
            and self.ticks - self._rewound_at > ticks(2 * REWIND_S)
        ):
            self.rewind()
        return failure

    def rewind(self) -> None:
        """Go back about two seconds, and give the teacher control after a countdown."""
        if not self._history:
            return
        for _ in range(min(ticks(REWIND_S), len(self._history))):
            tick, state = self._history.pop()
        self._rewound_at = self.ticks
        if isinstance(self._rule, Takeover):
            self._rule.grant()
        self.jump(Rewound(tick, state))
        self.wait(REWIND_WAIT_S)

    def jump(self, to: Rewound) -> None:
        self.state, self.last = to.state, None
        self.referee.note_placed(to.state)
        self.tell(to)

    def wait(self, seconds: float) -> None:
        """Charge the teacher for a countdown."""
        self.seconds += seconds
        self.tell(Waited(tidy(seconds)))

    def set_speed(self, speed: float) -> None:
        if speed != self.speed:
            self.speed = speed
            self.tell(Paced(speed))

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
            teacher=self.teacher_name,
            device="script",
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


def tidy_pair(pair: Action) -> Action:
    return tidy(clip(pair[0])), tidy(clip(pair[1]))


def _blend(policy: Action, teacher: Action, share: Action) -> Action:
    return (
        tidy(policy[0] + (teacher[0] - policy[0]) * share[0]),
        tidy(policy[1] + (teacher[1] - policy[1]) * share[1]),
    )
