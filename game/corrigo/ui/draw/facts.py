"""What the garage shows of a learner or a recording."""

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
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.charts import curves, minimap
from corrigo.ui.draw.theme import INK
from corrigo.world.state import State

Thing = Folder | Path
LINE = 27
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


def draw_facts(canvas: Canvas, box: Box, columns: list[Facts]) -> None:
    """One thing, or two side by side."""
    left, top = box.x + 140, box.y + 60 + LINE * 6
    width = (box.right - left) / len(columns)
    for row, label in enumerate(next((each.table for each in columns if each.table), {})):
        canvas.text(label, (box.x, box.y + 56 + LINE * row), 17, INK.muted)
    for i, facts in enumerate(columns):
        x, colour = left + width * i, (INK.learner, INK.person)[i]
        at = (x if len(columns) > 1 else box.x), box.y + 16
        canvas.text(facts.name, at, 24, colour, bold=True, fit=x + width - at[0] - 12)
        canvas.paragraph(facts.problem, Box(at[0], box.y + 44, width - 12, 160), 16, INK.danger)
        for row, value in enumerate(facts.table.values()):
            canvas.text(value, (x, box.y + 56 + LINE * row), 17, fit=width - 12)
        if facts.track:
            area = Box(at[0], top + 10, x + width - at[0] - 20, box.bottom - top - 20)
            minimap(canvas, area, facts.track, failures=facts.failures)
    if learners := [(facts.name, facts.learner) for facts in columns if facts.learner]:
        curves(canvas, Box(box.x, top, box.width, box.bottom - top), learners)
