"""A learner or a group of recordings, summed up in a few lines."""

import datetime
import itertools
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from corrigo.drivers.teachers import teacher_in_words
from corrigo.errors import UserError, describe
from corrigo.learn.data.labels import Labels
from corrigo.learn.data.rules import RULES
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Failed, Lapped
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.referee import failures_in_words
from corrigo.world.state import TICK_S, State

SITTING_GAP = datetime.timedelta(minutes=2)
_NAMED_BY_GAME = re.compile(rf"(?:(\d{{8}}-\d{{6}})-)?(.+)-({'|'.join(RULES)})(?:_\d+)?")


@dataclass(frozen=True)
class RecordingGroup:
    """Recordings that were made one after another, on one track and in one mode."""

    name: str
    paths: tuple[Path, ...]
    began: datetime.datetime | None = None


Item = LearnerStore | RecordingGroup


def recording_groups(paths: Iterable[Path]) -> list[RecordingGroup]:
    """Group recordings by the names that the game gave them. A renamed one stands alone."""
    found, last = list[RecordingGroup](), None
    for path in paths:
        named, began = _NAMED_BY_GAME.fullmatch(path.stem), None
        name = f"{named[2].replace('-', ' ')}, {RULES[named[3]].title}" if named else path.stem  # type: ignore[index]
        name = re.sub(r"^wild (\d{4})(\d\d)(\d\d) \d+,", r"Daily \1-\2-\3,", name)
        if named and named[1]:
            with suppress(ValueError):
                began = datetime.datetime.strptime(named[1], "%Y%m%d-%H%M%S")
        soon = began - last <= SITTING_GAP if began and last else began == last
        if named and found and found[-1].name == name and soon:
            found[-1] = replace(found[-1], paths=(*found[-1].paths, path))
        else:
            found.append(RecordingGroup(name, (path,), began))
        last = began
    return found


@dataclass(frozen=True)
class Summary:
    name: str
    table: dict[str, str]
    learner: Learner | None = None
    track: Track | None = None
    failures: tuple[State, ...] = ()
    problem: str = ""


def summary_of(item: Item) -> Summary:
    """The summary is cached until the item's files change."""
    if isinstance(item, LearnerStore):
        files = [item.file, item.path, item.home.recordings]
    else:
        files = [item.paths[-1], item.paths[-1].parent]
    return _read(item, tuple(file.stat().st_mtime_ns for file in files if file.exists()))


@lru_cache(maxsize=64)
def _read(item: Item, stamps: tuple[int, ...]) -> Summary:
    try:
        return _of_learner(item) if isinstance(item, LearnerStore) else _of_group(item)
    except (UserError, OSError) as error:
        return Summary(item.name, {}, problem=describe(error))


def _of_learner(store: LearnerStore) -> Summary:
    learner = store.read()
    config, best = learner.config, learner.best
    score = best.exam.score if best and best.exam else None
    table = {
        "It is": f"a {config.vehicle.words.noun} that sees by {config.sensor.name}",
        "Taught for": f"{learner.teacher_seconds:.0f} s",
        "Best round": f"{best.round} of {len(learner.rounds)}" if best else "none yet",
        "Its exam": failures_in_words(score) if score else "none yet",
        "Lap time": f"{score.mean_lap_s:.1f} s" if score and score.mean_lap_s else "–",
    }
    if best and best.is_finetuned:
        table["Best round"] += ", trained alone"
    return Summary(store.name, table, learner, problem=" ".join(store.problems()))


def _of_group(group: RecordingGroup) -> Summary:
    seconds, learnt_s, failures, laps = 0.0, 0.0, [], []
    for recording in map(Recording, group.paths):
        labels = Labels(recording.header)
        for line in itertools.chain(recording.read_on(), recording.later_erasures()):
            labels.add(line)
            if isinstance(line, Failed):
                failures.append(line.state)
            elif isinstance(line, Lapped):
                laps.append(line.seconds)
        seconds, learnt_s = seconds + labels.seconds, learnt_s + labels.count * TICK_S
    table = {
        "It is": f"{labels.rule.title} on {recording.track.name}",
        "Teacher": teacher_in_words(recording.header.teacher),
        "Length": f"{seconds:.0f} s, of which {learnt_s:.0f} s teach",
        "Failures": str(len(failures)),
        "Laps": f"{len(laps)}, the best in {min(laps):.1f} s" if laps else "none finished",
    }
    return Summary(group.name, table, track=recording.track, failures=tuple(failures[-200:]))
