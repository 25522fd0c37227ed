"""`compare`: methods x seeds x tracks, with the same model, trainer, teacher and teacher time."""

import inspect
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from msgspec import structs

from corrigo.drivers.teachers import EXPERT, Teacher, teacher_in_words
from corrigo.errors import UserError
from corrigo.lab import plots
from corrigo.lab.report import SLIDE, Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.trial import TEACHER_RATE, Taught, examine_teacher, measure, trial
from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.base import Method
from corrigo.store.learners.config import PolicyConfig
from corrigo.tracks.track import Track

SAME_TIME = 0.05
"""Two teacher times count as equal if they differ by at most this fraction."""


@dataclass(frozen=True)
class Comparison:
    """Each method is taught as `teaching` says, once for every seed and track."""

    methods: Sequence[Method]
    seeds: range
    config: PolicyConfig
    teacher: Teacher
    teaching: TeachingConfig
    laps: int
    learners: Mapping[str, Taught]

    def __call__(self, runner: Runner) -> Page:
        teaching, is_plain = self.teaching, self.teaching.recipe.is_plain
        names = [method.name for method in self.methods]
        found = runner(self._tasks())
        rates = {(x["track"], x["seed"]): x[TEACHER_RATE] for x in found if TEACHER_RATE in x}
        # A user's learner was taught elsewhere, so this command cannot tell whether it had aids.
        rows = [
            row
            | {"plain": is_plain if row["method"] in names else None}
            | {TEACHER_RATE: rates.get((row["track"], row["seed"]))}
            for row in found
            if TEACHER_RATE not in row
        ]
        if not rows:
            raise UserError(f"Every run failed. {runner.failed[0]}")
        aids = "none of the trainer's aids (--plain)" if is_plain else "all of the trainer's aids"
        caveat = (
            " Your own learners had their own teacher and time, and were taught once: their "
            "intervals cover only the exams."
        )
        page = Page(
            f"{', '.join([*names, *self.learners])} compared",
            f"The teacher is {teacher_in_words(self.teacher.name)}, for {teaching.rounds} "
            f"rounds of {teaching.round_seconds:g} s. The {self.config.vehicle.words.noun} "
            f"sees by {self.config.sensor.name}, and the model is {self.config.model}. "
            f"The methods are taught with {aids}. "
            f"Each round drives {self.laps} laps alone on each of {len(self.seeds)} test seeds. "
            "Lines are means, dots are seeds, and ± is the 95% interval over seeds. With five "
            "seeds or more, bands show that interval too." + (caveat if self.learners else ""),
            rows,
        )
        by_track = grouped(rows, "track")
        for number, track in enumerate(teaching.tracks, 1):
            if track.name in by_track:
                page.section(track.name)
                name = SLIDE if number == 1 else f"{SLIDE}-{number}"
                page.figure([self._slide(track, by_track[track.name])], name)
                _describe(page, track, by_track[track.name])
        return page

    def _slide(self, track: Track, rows: list[ResultRow]) -> Axes:
        """A figure that needs no caption: it says who taught, where, and with which trainer."""
        titles = {method.name: method.full_name for method in self.methods}
        titled = [row | {"title": titles.get(row["method"], row["method"])} for row in rows]
        figure = Figure((12.8, 7.2), layout=ConstrainedLayoutEngine(h_pad=0.15, w_pad=0.3))
        with mpl.rc_context({"font.size": 20, "legend.fontsize": 18, "lines.linewidth": 3.5}):
            axes = figure.subplots()
            plots.against_teacher_time(
                axes, titled, fmean(column(rows, TEACHER_RATE) or [math.nan])
            )
        for line in axes.lines:
            line.set_markersize(10)
        name = self.teacher.name
        who = f"{name} (a scripted driver)" if name == EXPERT else teacher_in_words(name)
        trainer = "plain, as in the textbooks" if self.teaching.recipe.is_plain else "with its aids"
        means = f"Means of {len(self.seeds)} seeds" if len(self.seeds) > 1 else "One seed"
        bands = ", with 95% intervals" if len(self.seeds) >= plots.SEEDS_FOR_A_BAND else ""
        figure.suptitle("Failures per lap against teacher time", fontsize=28, fontweight="bold")
        axes.set_title(
            f"Teacher: {who}. Trainer: {trainer}.\n"
            f"The {self.config.vehicle.words.noun} on {track.name:.30}. "
            f"{means}{bands}. {self.laps} test laps each.",
            fontsize=18,
            pad=12,
        )
        return axes

    def _tasks(self) -> Iterator[Task]:
        config, teacher, laps = self.config, self.teacher, self.laps
        traffic = self.teaching.recipe.randomization.traffic
        for track in self.teaching.tracks:
            for seed in self.seeds:
                where = f"on {track.name}, seed {seed}"
                for method in self.methods:
                    recipe = structs.replace(self.teaching.recipe, seed=seed)
                    teaching = replace(self.teaching, method=method, tracks=(track,), recipe=recipe)
                    args: tuple[object, ...] = config, teacher, teaching, laps
                    yield Task(f"{method.name} {where}", trial, args, own_code=_source_of(method))
                yield Task(
                    f"the teacher {where}",
                    examine_teacher,
                    (config, teacher, track, seed, laps, traffic),
                )
                for name, learner in self.learners.items():
                    args = f"your {name}", learner, track, teacher, seed, laps, traffic
                    yield Task(f"your {name} {where}", measure, args)


def _source_of(method: Method) -> bytes:
    """The files of its class and bases. Results from before a user changed them are not used."""
    kinds = (kind for kind in type(method).__mro__ if issubclass(kind, Method))
    return b"".join(Path(inspect.getfile(kind)).read_bytes() for kind in kinds)


def _seconds(rows: list[ResultRow]) -> float:
    return fmean(column(rows, "teacher_seconds"))


def _paired(rows: list[ResultRow], baseline: list[ResultRow]) -> str:
    """The difference in failures per lap, seed by seed, between rounds of equal teacher time."""
    ours, theirs = (list(grouped(each, "round").values())[::-1] for each in (rows, baseline))
    is_users = rows[0]["plain"] is None
    for own, other in itertools.product(ours, theirs):
        if own[0]["finetuned"]:
            continue
        # Every method is offered the same time, even one that uses less of it.
        if not is_users or math.isclose(_seconds(own), _seconds(other), rel_tol=SAME_TIME):
            rates = {row["seed"]: row["failures_per_lap"] for row in other}
            paired = [r["failures_per_lap"] - rates[r["seed"]] for r in own if r["seed"] in rates]
            which = f" (round {own[0]['round']} minus round {other[0]['round']})"
            return mean_text(paired) + (which if is_users else "")
    return "no rounds of equal teacher time"


def _describe(page: Page, track: Track, rows: list[ResultRow]) -> None:
    by_method = grouped(rows, "method")
    ends = {method: last_of(own) for method, own in by_method.items()}
    first = next(iter(ends))

    def cells(method: str, own: list[ResultRow]) -> list[object]:
        rates = column(own, "failures_per_lap")
        return [
            method if own[0]["standard_vehicle"] else f"{method}, in a changed vehicle",
            own[0]["round"],
            f"{_seconds(own):.0f}",
            mean_text(rates),
            " ".join(f"{rate:.2f}" for rate in rates),
            _paired(by_method[method], by_method[first]) if method != first else "",
            mean_text(column(own, "mean_lap_s"), 1),
            mean_text(column(own, "labels"), 0),
        ]

    page.say(
        "The table has the last round of each. Your own learner is paired at the latest teacher "
        f"time that it shares with {first}. A difference counts if its interval leaves out 0.",
    )
    headings = "Failures per lap", "Each seed", f"Minus {first}, paired", "Lap time, s", "Labels"
    page.table(
        ["Method", "Round", "Teacher time, s", *headings], (cells(*end) for end in ends.items())
    )

    page.say("Failures per lap against the number of labels, and against teacher time.")
    axes = plots.panels(2, sharey=True)
    for each, cost in zip(axes, ("labels", "teacher_seconds"), strict=True):
        plots.curves(each, rows, "method", cost, "failures_per_lap")
    page.figure(axes)

    page.say("Falls and crashes separately, against the number of labels.")
    axes = plots.panels(2)
    for each, kind in zip(axes, ("falls_per_lap", "crashes_per_lap"), strict=True):
        plots.curves(each, rows, "method", "labels", kind)
    page.figure(axes)

    if any(row["bumps"] or row["passes"] for row in rows):
        page.say("Among traffic. A learner that only follows has no bumps, and no passes either.")
        axes = plots.panels(2)
        for each, kind in zip(axes, ("bumps_per_lap", "passes_per_lap"), strict=True):
            plots.curves(each, rows, "method", "teacher_seconds", kind)
        page.figure(axes)

    page.say(
        "Loss is the mean squared difference from the action of expert, whoever taught. Where it "
        "is higher on the learner's own states than on the teacher's, that is covariate shift."
    )
    axes = plots.panels(3, across=3, height=3.8)
    keys = "loss_on_teacher_states", "loss_on_own_states"
    for each, key in zip(axes, (*keys, "mean_lap_s"), strict=True):
        plots.curves(each, rows, "method", "teacher_seconds", key, log="y" if key in keys else "")
    low, high = zip(*(each.get_ylim() for each in axes[:2]), strict=True)
    for each in axes[:2]:
        each.set_ylim(min(low), max(high))
    page.figure(axes)

    page.say("Where the last round drove in its first laps. A cross is a failure in any lap.")
    axes = plots.panels(len(ends), across=2 if len(ends) in (1, 2, 4) else 3, height=3.2)
    for number, (each, (method, own)) in enumerate(zip(axes, ends.items(), strict=True)):
        plots.track_map(each, track, own, number)
        each.set_title(method)
    page.figure(axes)
