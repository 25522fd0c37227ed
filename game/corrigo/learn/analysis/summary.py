"""A learner or a recording, summed up in a few lines."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from corrigo.drivers.teachers import teacher_in_words
from corrigo.errors import UserError, describe
from corrigo.learn.data.labels import Labels
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Failed, Lapped
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.state import State

LearnerOrRecording = LearnerStore | Path


@dataclass(frozen=True)
class Summary:
    name: str
    table: dict[str, str]
    learner: Learner | None = None
    track: Track | None = None
    failures: tuple[State, ...] = ()
    problem: str = ""


def name_of(item: LearnerOrRecording) -> str:
    return item.name if isinstance(item, LearnerStore) else item.stem


def summary_of(item: LearnerOrRecording) -> Summary:
    """Read anew only when its files have changed."""
    if isinstance(item, LearnerStore):
        files = [item.file, item.path, item.home.recordings]
    else:
        files = [item, item.parent]
    return _read(item, tuple(file.stat().st_mtime_ns for file in files if file.exists()))


@lru_cache(maxsize=64)
def _read(item: LearnerOrRecording, stamps: tuple[int, ...]) -> Summary:
    try:
        return _of_learner(item) if isinstance(item, LearnerStore) else _of_recording(item)
    except (UserError, OSError) as error:
        return Summary(name_of(item), {}, problem=describe(error))


def _of_learner(store: LearnerStore) -> Summary:
    learner = store.read()
    config, best, last = learner.config, learner.best, learner.rounds[-1:]
    score = best.exam.score if best and best.exam else None
    table = {
        "Kind": f"{config.vehicle.words.noun}, {config.sensor.name}, {config.model}",
        "Rounds": f"{len(learner.rounds)}, the best is {best.round}" if best else "none yet",
        "Teacher time": f"{last[0].teacher_seconds if last else 0:.0f} s",
        "Labels": f"{last[0].labels if last else 0:,}, recordings: {len(learner.kept)}",
        "Failures per lap": f"{score.failures_per_lap or 0:.2f}" if score else "–",
        "Lap time": f"{score.mean_lap_s:.1f} s" if score and score.mean_lap_s else "–",
    }
    return Summary(store.name, table, learner, problem=" ".join(store.problems()))


def _of_recording(path: Path) -> Summary:
    recording = Recording(path)
    header, labels, failures, laps = recording.header, Labels(recording.header), [], []
    for line in (*recording.read_on(), *recording.later_erasures()):
        labels.add(line)
        if isinstance(line, Failed):
            failures.append(line.state)
        elif isinstance(line, Lapped):
            laps.append(line.seconds)
    table = {
        "Kind": f"{header.mode}, {header.track.name}",
        "Teacher": teacher_in_words(header.teacher),
        "Teacher time": f"{labels.seconds:.0f} s",
        "Labels": f"{labels.count:,} of {labels.ticks:,} ticks",
        "Failures": str(len(failures)),
        "Laps": f"{len(laps)}, the best in {min(laps):.1f} s" if laps else "none finished",
    }
    return Summary(path.stem, table, track=recording.track, failures=tuple(failures[-200:]))
