"""Replay: simulate a recording's actions again, and check them against its states."""

import math
from dataclasses import dataclass

from corrigo.drivers.driver import Cues, Input
from corrigo.run.control import Rule
from corrigo.run.exam import Report, silent
from corrigo.run.loop import Run
from corrigo.run.marks import Marks
from corrigo.store.lines import Control, End, Failed, Line, PutBack, Rewound, Tick
from corrigo.store.recording import Recording
from corrigo.world.physics import PHYSICS_VERSION, World
from corrigo.world.referee import Score, score
from corrigo.world.state import State

# A few times the rounding of a state, which other maths libraries may tip the other way.
TOLERANCE = 5e-5


@dataclass(frozen=True)
class Check:
    """`matches` is None under another physics version. Ticks count from 0."""

    ticks: int
    matches: bool | None
    max_error_m: float | None
    first_mismatch: int | None
    score: Score


class Playback(Rule):
    """Feeds a recording to the same loop as every other run.

    Each tick starts from its recorded state. So maths libraries cannot drift apart over a long
    run, and a fault shows at the tick where it is.
    """

    def __init__(self, recording: Recording, first: Tick) -> None:
        header = recording.header
        self._tick = first
        self.run = Run(
            World(recording.track, header.vehicle),
            first.state,
            self,
            policy=self,
            teacher=self,
            teacher_name=header.teacher,
            pace_mps=header.pace_mps,
        )
        self.run.listeners.append(self._hear)
        self._failed: Failed | None = None
        self.max_error_m = 0.0
        self.first_mismatch: int | None = None

    def feed(self, line: Line) -> None:
        if isinstance(line, Tick | End):
            self._compare(self.run.state, line.state)
        if isinstance(line, Tick):
            self._tick, self.run.state, self._failed = line, line.state, None
            self.run.tick()
        elif isinstance(line, PutBack):
            self.run.put_back(line.behind)
        elif isinstance(line, Rewound):
            self.run.jump(line)
        elif isinstance(line, Failed):
            if self._failed and self._failed.kind == line.kind:
                self._compare(self._failed.state, line.state)
            else:
                self._mismatch()

    # Both drivers propose what was executed, so any blend of them is the recorded action.
    def act(self, state: State) -> tuple[float, float]:
        return self._tick.action

    def respond(self, state: State, cues: Cues) -> Input:
        return Input(self._tick.action)

    def __call__(self, given: Input) -> Control:
        return self._tick.control

    def reset(self) -> None:
        """It has no memory."""

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed):
            self._failed = line

    def _compare(self, simulated: State, recorded: State) -> None:
        apart_m = math.hypot(simulated.x - recorded.x, simulated.y - recorded.y)
        self.max_error_m = max(self.max_error_m, apart_m)
        pairs = zip(_numbers(simulated), _numbers(recorded), strict=True)
        if any(abs(a - b) > TOLERANCE for a, b in pairs):
            self._mismatch()

    def _mismatch(self) -> None:
        if self.first_mismatch is None:
            self.first_mismatch = max(self.run.ticks - 1, 0)


def check(recording: Recording, report: Report = silent) -> Check:
    """Read the rest of a recording and simulate it again."""
    if recording.header.physics != PHYSICS_VERSION:
        return _as_recorded(recording)
    playback = None
    for line in recording.read_on():
        if playback is None and isinstance(line, Tick):
            playback = Playback(recording, line)
        if playback:
            playback.feed(line)
            if playback.run.ticks % 128 == 0:
                report(recording.share_read)
    if playback is None:
        return Check(0, True, 0.0, None, score([]))
    run, mismatch = playback.run, playback.first_mismatch
    return Check(run.ticks, mismatch is None, playback.max_error_m, mismatch, score([run.referee]))


def _as_recorded(recording: Recording) -> Check:
    """The score that the recording itself reports."""
    progress, marks = [], Marks()
    for line in recording.read_on():
        marks.add(line)
        if isinstance(line, Tick):
            progress.append(line.state.progress)
    laps = marks.laps(marks.ticks)
    covered = (max(progress) - progress[0]) / recording.track.length if progress else 0.0
    found = Score.of(max(covered, len(laps) - 1), laps[:-1], laps[-1:])
    return Check(len(progress), None, None, None, found)


def _numbers(s: State) -> tuple[float, ...]:
    motion = s.x, s.y, s.angle, s.vx, s.vy, s.spin
    return *motion, *s.actuators, s.progress, s.clock, s.seed, s.grip, s.mass, s.gust
