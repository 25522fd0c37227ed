"""Whole rounds with a scripted teacher. `teach` is DAgger's loop, and every other method's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from corrigo.drivers.actor import Actor
from corrigo.drivers.policy import Policy, random_weights
from corrigo.drivers.teachers import Scripted
from corrigo.learn.methods import METHODS, Plan, Stint, Ways, bc
from corrigo.learn.pupil import Pupil
from corrigo.names import EXAM_LAPS, REACTION_MS, MethodName
from corrigo.run.exam import Report, silent
from corrigo.run.loop import recorded
from corrigo.run.seeds import Stream
from corrigo.run.starts import USUAL, Variety
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.state import TICK_S, ticks

MIN_STINT_S = 18.0
VARIED_STINT_S = 10.0


@dataclass(frozen=True)
class Course:
    """What is taught, by whom and for how long."""

    method: MethodName
    teacher: Scripted
    tracks: tuple[Track, ...]
    rounds: int
    round_seconds: float
    exam_tracks: tuple[Track, ...] = ()
    exam_laps: int = EXAM_LAPS
    """0 leaves the exams out."""
    shift_ms: float = REACTION_MS
    """How late the labels of a teacher who only watches are taken to be."""
    from_random: bool = False
    """Round 1 is driven by a random policy, not demonstrated."""
    beta: float = 0.0
    """The teacher's share of the driving in the first DAgger round."""
    beta_decay: float = 0.5
    ways: Ways = field(default_factory=Ways)
    variety: Variety = USUAL
    """Of the runs that collect labels, and of the exams."""


def teach(pupil: Pupil, course: Course, stage: Callable[[str], Report] = lambda _: silent) -> None:
    """Go on from the learner's last round until it has `course.rounds`."""
    policy: Actor = Policy(pupil.design, random_weights(pupil.design, pupil.seed))
    update, steps = METHODS[course.method].update, course.ways.round_steps
    _examine_last(pupil, course, stage("Exam"))
    for number in range(len(pupil.folder.read().rounds) + 1, course.rounds + 1):
        if number > 1:
            policy = pupil.latest_policy()
        # Run the policy, have the teacher label the states it reaches, and add them to the rest.
        collect(pupil, course, policy, number, stage(f"Round {number}: collecting"))
        # Train. For DAgger and most others, that is on everything.
        update(pupil, course.method, steps, stage(f"Round {number}: training"))
        # Keep every policy. The best on validation is the learner's default.
        _examine_last(pupil, course, stage(f"Round {number}: exam"))


def _examine_last(pupil: Pupil, course: Course, report: Report) -> None:
    for round_ in pupil.folder.read().rounds[-1:]:
        if course.exam_laps and not round_.exam:
            tracks = course.exam_tracks or course.tracks
            pupil.take_exam(round_, tracks, report, course.variety, course.exam_laps)


def collect(pupil: Pupil, course: Course, policy: Actor, number: int, report: Report) -> None:
    """Spend one round of teacher time. Round 1 is the same demonstration for every method."""
    method = METHODS[course.method].collect if number > 1 or course.from_random else bc
    beta = course.beta * course.beta_decay ** max(number - (1 if course.from_random else 2), 0)
    worlds = {track: World(track, pupil.design.vehicle) for track in course.tracks}

    def stints() -> Iterator[Stint]:
        for i, (track, length) in enumerate(_stints(course, number)):
            seed = Stream.PRACTICE.seed(pupil.seed, number, i)
            start = course.variety.start(worlds[track], seed, _where_left_off(pupil, track))
            yield Stint(worlds[track], start, length * TICK_S)

    seed, seconds = Stream.PRACTICE.seed(pupil.seed, number, 0, 0), course.round_seconds
    plan = Plan(
        pupil,
        policy,
        course.teacher,
        list(worlds.values()),
        stints(),
        seconds,
        seed,
        beta,
        course.ways,
    )
    spent_s = 0.0
    for run, mode, allowed_s, countdown_s, speed in method(plan):
        with recorded(run, pupil.folder.home.recordings, run.header(mode, course.shift_ms)) as path:
            run.set_speed(speed)
            if countdown_s:
                run.wait(countdown_s)
            while run.seconds < allowed_s - 1e-6 and not (mode == "drill" and run.failures):
                run.tick()
                report((spent_s + run.seconds) / seconds)
        pupil.fresh.append(path)
        spent_s += run.seconds


def _stints(course: Course, number: int) -> Iterator[tuple[Track, int]]:
    """A round's tracks and their ticks. Many tracks take turns, so that no stint is all start."""
    tracks, total = course.tracks, ticks(course.round_seconds)
    to_reach_all = -(-len(tracks) // course.rounds)
    if course.variety.by_run:
        count = max(to_reach_all, int(course.round_seconds // VARIED_STINT_S))
    else:
        count = max(to_reach_all, min(len(tracks), int(course.round_seconds // MIN_STINT_S)))
    count = min(count, total)
    for i in range(count):
        yield tracks[((number - 1) * count + i) % len(tracks)], (total + i) // count


def _where_left_off(pupil: Pupil, track: Track) -> float:
    """So that rounds shorter than a lap still get round the whole track."""
    places = [s.progress for s in pupil.sources() if s.recording.track.spec == track.spec]
    return places[-1] % track.length if places else 0.0
