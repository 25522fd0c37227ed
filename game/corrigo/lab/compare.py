"""`compare`: methods x seeds x tracks, with the same model, trainer, teacher and teacher time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from corrigo.drivers.teachers import Teacher, teacher_in_words
from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import Row, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.trial import Taught, measure, trial
from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.base import Method
from corrigo.store.learners.config import PolicyConfig
from corrigo.tracks.track import Track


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
        teaching, rows = self.teaching, runner(self._tasks())
        page = Page(
            f"{', '.join([*(m.name for m in self.methods), *self.learners])} compared",
            f"The teacher is {teacher_in_words(self.teacher.name)}, for {teaching.rounds} "
            f"rounds of {teaching.round_seconds:g} s. The {self.config.vehicle.words.noun} "
            f"sees by {self.config.sensor.name}, and the model is {self.config.model}. "
            f"Each round drives {self.laps} laps alone on each of {len(self.seeds)} test seeds. "
            "Lines are means, dots are seeds, and ± is the 95% interval over seeds. With five "
            "seeds or more, bands show that interval too."
            + " Your own learners had their own teacher and time, and were taught once: their "
            "intervals cover only the exams." * bool(self.learners),
            rows,
        )
        by_track = grouped(rows, "track")
        for track in teaching.tracks:
            if track.name in by_track:
                _describe(page, track, by_track[track.name])
        return page

    def _tasks(self) -> Iterator[Task]:
        config, teacher, laps = self.config, self.teacher, self.laps
        for track in self.teaching.tracks:
            for seed in self.seeds:
                where = f"on {track.name}, seed {seed}"
                for method in self.methods:
                    teaching = replace(self.teaching, method=method, tracks=(track,), seed=seed)
                    yield Task(f"{method.name} {where}", trial, (config, teacher, teaching, laps))
                for name, learner in self.learners.items():
                    args = f"your {name}", learner, track, teacher, seed, laps
                    yield Task(f"your {name} {where}", measure, args)


def _describe(page: Page, track: Track, rows: list[Row]) -> None:
    ends = {method: last_of(own) for method, own in grouped(rows, "method").items()}
    first = next(iter(ends))
    baseline = {row["seed"]: row["failures_per_lap"] for row in ends[first]}

    def cells(method: str, own: list[Row]) -> list[object]:
        rates = column(own, "failures_per_lap")
        paired = [r["failures_per_lap"] - baseline[r["seed"]] for r in own if r["seed"] in baseline]
        return [
            method if own[0]["standard_vehicle"] else f"{method}, in a changed vehicle",
            own[0]["round"],
            mean_text(rates),
            " ".join(f"{rate:.2f}" for rate in rates),
            mean_text(paired) if method != first else "",
            mean_text(column(own, "mean_lap_s"), 1),
            mean_text(column(own, "labels"), 0),
        ]

    page.section(
        track.name,
        "The last round of each method, and the round of your learner that `eval` examines. "
        "A difference counts if its interval leaves out 0.",
    )
    headings = "Failures per lap", "Each seed", f"Minus {first}, paired", "Lap time, s", "Labels"
    page.table(["Method", "Round", *headings], (cells(*end) for end in ends.items()))

    page.say("What each label, and each second of the teacher's time, bought.")
    axes = plots.panels(2, sharey=True)
    for each, cost in zip(axes, ("labels", "teacher_seconds"), strict=True):
        plots.curves(each, rows, "method", cost, "failures_per_lap")
    page.figure(axes)

    page.say("Falls and crashes apart, against the amount of data.")
    axes = plots.panels(2)
    for each, kind in zip(axes, ("falls_per_lap", "crashes_per_lap"), strict=True):
        plots.curves(each, rows, "method", "labels", kind)
    page.figure(axes)

    page.say(
        "Loss is the mean squared difference from the action that the teacher wants. Where it is "
        "higher on the learner's own states than on the teacher's, that is covariate shift."
    )
    axes = plots.panels(3, across=3, height=3.8)
    keys = "loss_on_teacher_states", "loss_on_own_states"
    for each, key in zip(axes, (*keys, "mean_lap_s"), strict=True):
        plots.curves(each, rows, "method", "teacher_seconds", key, log="y" * (key in keys))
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
