"""One run with its drivers, as the window, teaching and replays advance it."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corrigo.drivers.driver import Cues, Driver, Input, InputSource, reset, vehicles_near
from corrigo.run.control import Rule
from corrigo.run.prediction import PredictedRollout
from corrigo.store.lines import (
    FORMAT,
    PERSON,
    Bumped,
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
from corrigo.world.state import NEUTRAL, TICK_S, Action, State, quantize, quantize_action, ticks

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
        teacher: InputSource | None = None,
        teacher_name: str = "",
        pace_mps: float | None = None,
        speed: float = 1.0,
        prediction: PredictedRollout | None = None,
        rewinds_failures: bool = False,
        disturb: Callable[[Action, Action], Action] | None = None,
    ) -> None:
        """`prediction` follows where the policy is about to go, for a teacher to be shown.

        `disturb` gives the action to execute, from the policy's action and the intended one.
        """
        self.speed, self.prediction = speed, prediction
        self.rewinds_failures, self._disturb = rewinds_failures, disturb
        self.world, self.state, self.policy = world, start, policy
        self.rule, self._teacher, self.teacher_name = rule, teacher, teacher_name
        self._pace_mps = pace_mps or world.plan.mean_pace_mps
        self.referee = Referee(world, start, self._pace_mps)
        self.listeners: list[Callable[[Line], None]] = []
        self.last: Tick | None = None
        self.ticks = self.failures = 0
        self.traffic = len(start.others)
        self.seconds = 0.0
        """Real time: ticks at the game's speed, and countdowns."""
        self._rewound_at = -ticks(HISTORY_S)
        self._history: deque[tuple[int, State]] = deque(maxlen=ticks(HISTORY_S))

    @property
    def cues(self) -> Cues:
        in_control = self.last.control[0] > 0 if self.last else self.policy is None
        warned = bool(self.prediction and self.prediction.warning)
        return Cues(in_control, warned, self.speed, vehicles_near(self.world.track, self.state))

    def tick(self, proposed: Action | None = None) -> Failure | None:
        """Let the drivers propose, decide who has control, step the world, judge, record.

        `proposed` is the policy's action, if that has been worked out already.
        """
        state, referee = self.state, self.referee
        proposed = quantize_action(proposed or self.policy.act(state)) if self.policy else None
        given = self._teacher.respond(state, self.cues) if self._teacher else _NO_INPUT
        control = self.rule(given)
        taught = quantize_action(given.action) if self._teacher else None
        action = proposed or NEUTRAL
        if taught:
            meant = quantize_action(self.rule.meant(given, action))
            action, control = _blend(action, meant, control), quantize_action(control)
        if self._disturb:
            action = quantize_action(self._disturb(proposed or action, action))

        tick = Tick(state, action, control, proposed, taught, given.hold)
        if taught and tick.takes_over(self.last):
            referee.lap.counts["takeover"] += 1
        laps = len(referee.finished)
        person_drives = self.teacher_name == PERSON and any(control)
        after, failure, self.state = referee.tick(state, action, not person_drives)

        self.last = tick
        if self._teacher or self.prediction:
            # Only a run that someone sees can be rewound, so the others save this work.
            self._history.append((self.ticks, state))
        self.ticks += 1
        self.failures += failure is not None
        self.seconds += TICK_S / self.speed
        lines: list[Line] = [tick]
        if referee.jolt_mps:
            lines.append(Bumped(quantize(referee.jolt_mps)))
        if failure:
            lines.append(Failed(failure, after))
            self._note_moved()
        if len(referee.finished) > laps:
            lines.append(Lapped(quantize(referee.finished[-1].seconds)))
        for listener in self.listeners:
            for line in lines:
                listener(line)
        # It never rewinds twice in a row, or the run could stay for ever at a hopeless place.
        may_rewind = self.rewinds_failures and self.ticks - self._rewound_at > ticks(2 * REWIND_S)
        if failure and may_rewind:
            self.rewind()
        if self.prediction:
            self.prediction.follow(self)
        return failure

    def rewind(self) -> None:
        """Go back about two seconds, and give the teacher control after a countdown."""
        if not self._history:
            return
        for _ in range(min(ticks(REWIND_S), len(self._history))):
            tick, state = self._history.pop()
        self._rewound_at = self.ticks
        self.rule.grant()
        self.jump(Rewound(tick, state))
        self.wait(REWIND_WAIT_S)

    def jump(self, to: Rewound) -> None:
        self.state, self.last = to.state, None
        self.referee.note_placed(to.state)
        self._note_moved()
        self.tell(to)

    def wait(self, seconds: float) -> None:
        """Charge the teacher for a countdown."""
        self.seconds += seconds
        self.tell(Waited(quantize(seconds)))

    def set_speed(self, speed: float) -> None:
        if speed != self.speed:
            self.speed = speed
            self.tell(Paced(speed))

    def put_back(self, behind: bool = True) -> None:
        """A person's way out of being stuck. It is no failure, and gains no ground."""
        self.state = self.referee.put_back(self.state, behind=behind)
        self._note_moved()
        self.tell(PutBack(behind))

    def end(self) -> None:
        self.tell(End(self.state))

    def tell(self, line: Line) -> None:
        for listener in self.listeners:
            listener(line)

    def header(self, mode: Mode, label_delay_ms: float = 0.0, device: str = "script") -> Header:
        """The first line of this run's recording."""
        return Header(
            format=FORMAT,
            physics=PHYSICS_VERSION,
            mode=mode,
            teacher=self.teacher_name,
            device=device,
            reaction_ms=label_delay_ms,
            seed=self.state.seed,
            pace_mps=self._pace_mps,
            vehicle=self.world.vehicle,
            track=self.world.track.spec,
            traffic=self.traffic,
        )

    def _note_moved(self) -> None:
        if self.policy:
            reset(self.policy)
        if self._teacher:
            self._teacher.reset()
        if self.prediction:
            self.prediction.reset()


@contextmanager
def recorded(run: Run, folder: Path, header: Header) -> Iterator[Path]:
    """Write what the run does inside the block to a new recording."""
    with closing(Recorder(folder, header)) as recorder:
        run.listeners.append(recorder.write)
        yield recorder.path
        run.end()


def _blend(policy: Action, teacher: Action, share: Action) -> Action:
    return (
        quantize(policy[0] + (teacher[0] - policy[0]) * share[0]),
        quantize(policy[1] + (teacher[1] - policy[1]) * share[1]),
    )
