"""A learner or a recording, summed up in a few lines."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from corrigo.errors import UserError, describe
from corrigo.learn.labels import Labels
from corrigo.store.folder import Folder
from corrigo.store.learner import Learner
from corrigo.store.lines import PERSON, Failed, Lapped
from corrigo.store.recording import Recording, erasures_path
from corrigo.tracks.track import Track
from corrigo.world.state import State

Thing = Folder | Path
TEACHERS = {PERSON: "a person", "keys": "simulated keyboard player"}


@dataclass(frozen=True)
class Facts:
    name: str
    table: dict[str, str]
    learner: Learner | None = None
    track: Track | None = None
    failures: tuple[State, ...] = ()
    problem: str = ""


def name_of(thing: Thing) -> str:
    return thing.name if isinstance(thing, Folder) else thing.stem


def facts_of(thing: Thing) -> Facts:
    """Read anew only when its files have changed."""
    files = [thing.file] if isinstance(thing, Folder) else [thing, erasures_path(thing)]
    return _read(thing, tuple(file.stat().st_mtime_ns for file in files if file.exists()))


@lru_cache(maxsize=64)
def _read(thing: Thing, stamps: tuple[int, ...]) -> Facts:
    try:
        return _of_learner(thing) if isinstance(thing, Folder) else _of_recording(thing)
    except (UserError, OSError) as error:
        return Facts(name_of(thing), {}, problem=describe(error))


def _of_learner(folder: Folder) -> Facts:
    learner = folder.read()
    design, best, last = learner.design, learner.best, learner.rounds[-1:]
    score = best.exam.score if best and best.exam else None
    table = {
        "Kind": f"{design.vehicle.noun}, {design.sensor.name}, {design.model}",
        "Rounds": f"{len(learner.rounds)}, the best is {best.round}" if best else "none yet",
        "Teacher time": f"{last[0].teacher_seconds if last else 0:.0f} s",
        "Labels": f"{last[0].labels if last else 0:,}, recordings: {len(learner.kept)}",
        "Failures per lap": f"{score.failures_per_lap or 0:.2f}" if score else "–",
        "Lap time": f"{score.mean_lap_s:.1f} s" if score and score.mean_lap_s else "–",
    }
    return Facts(folder.name, table, learner)


def _of_recording(path: Path) -> Facts:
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
        "Teacher": TEACHERS.get(header.teacher, header.teacher),
        "Teacher time": f"{labels.seconds:.0f} s",
        "Labels": f"{labels.count:,} of {labels.ticks:,} ticks",
        "Failures": str(len(failures)),
        "Laps": f"{len(laps)}, the best in {min(laps):.1f} s" if laps else "none finished",
    }
    return Facts(path.stem, table, track=recording.track, failures=tuple(failures[-200:]))
