"""Marking: every hand-in's row, best first, and the report."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from corrigo.drivers.teachers import teacher_in_words
from corrigo.lab import plots
from corrigo.lab.marking.copies import copies_among
from corrigo.lab.marking.examiner import ExamTerms, examine_hand_in
from corrigo.lab.marking.hand_ins import HandIn
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, half_interval, mean_text
from corrigo.world.referee import Score

TAUGHT = ("method", "teacher_seconds", "round", "sensor", "taught_on_standard_vehicle")
BANDS_S = (0, 60, 120, 240, 480, math.inf)
"""Hand-ins are pooled in the bands of teacher time between these bounds."""
UNFINISHED = "it never finished a lap, so only its failures per lap are compared"
COMPARISON_HEADINGS = ["Comparison", "Measure", "Participants", "Difference", "95% interval"]
MEASURES = {"race_time_s": "Race time, s", "failures_per_lap": "Failures per lap"}


@dataclass
class Marking:
    hand_ins: Sequence[HandIn]
    terms: ExamTerms
    entries: list[ResultRow] = field(default_factory=list)
    comparisons: list[ResultRow] = field(default_factory=list)
    """For an experiment: each pair of conditions, compared within participants."""

    def __call__(self, runner: Runner) -> Page:
        tasks = {
            i: Task(each.digest, examine_hand_in, (self.terms,), each.read)
            for i, each in enumerate(self.hand_ins)
            if not each.problem
        }
        outcomes = dict(zip(tasks, runner.outcomes(list(tasks.values())), strict=True))
        rows = [
            self._row(each, each.problem or outcomes[i]) for i, each in enumerate(self.hand_ins)
        ]
        self.entries = self._with_copies(rows)
        times = column(self.entries, "race_time_s")
        for row in self.entries[: len(times)]:
            row["rank"] = times.index(row["race_time_s"]) + 1
        self.comparisons = list(_paired(self._conditions))
        return self._page(self.entries[: len(times)])

    @property
    def _conditions(self) -> list[ResultRow]:
        """The rows of participants' conditions that have been examined."""
        return [row for row in self.entries if "condition" in row and not row["problem"]]

    def _with_copies(self, rows: list[ResultRow]) -> list[ResultRow]:
        """The rows, best first, each with the files of others that have the same weights.

        A student who hands in one network twice, as a pack and as its export, gets one row.
        """
        hand_ins, copies = self.hand_ins, copies_among([each.weights for each in self.hand_ins])
        order = sorted(
            range(len(rows)), key=lambda i: (rows[i]["race_time_s"] or math.inf, rows[i]["file"])
        )
        kept: dict[int, ResultRow] = {}
        for i in order:
            student = None if hand_ins[i].condition else hand_ins[i].student
            if not student or student not in (hand_ins[j].student for j in copies[i] if j in kept):
                kept[i] = rows[i]
        for i, row in kept.items():
            # A participant's conditions all begin with the same clone, which may stay the best.
            files = {hand_ins[j].file for j in copies[i] if j in kept} - {row["file"]}
            row |= {"student": hand_ins[i].student, "copies": sorted(files)}
        return list(kept.values())

    def _row(self, hand_in: HandIn, outcome: list[ResultRow] | str) -> ResultRow:
        row: ResultRow = {
            "rank": None,
            "file": hand_in.file,
            **dict.fromkeys((*Score.__struct_fields__, *TAUGHT)),
        }
        if (facts := hand_in.participation) and hand_in.condition:
            order = list[str](facts.terms.protocol.order_for(facts.participant))
            row |= {"participant": facts.participant, "condition": hand_in.condition}
            row |= {
                "position": order.index(hand_in.condition) + 1,
                "teacher": facts.teacher,
                "reaction_ms": facts.reaction_ms,
            }
        if isinstance(outcome, str):
            return row | {"problem": outcome.rstrip(".")}
        return row | outcome[0] | {"problem": None}

    def _page(self, marked: list[ResultRow]) -> Page:
        terms, unmarked = self.terms, self.entries[len(marked) :]
        vehicle = "the standard" if terms.vehicle.is_standard else "a changed"
        laps = "a lap" if terms.laps == 1 else f"{terms.laps} laps"
        page = Page(
            f"{len(marked)} of {len(self.entries)} marked",
            f"Each drove {laps} of {', '.join(t.name for t in terms.tracks)} alone, in "
            f"{vehicle} {terms.vehicle.words.noun}, with seed {terms.seed}. Race time is the mean "
            "lap, plus 10 s for each failure per lap. A failure is a crash, a fall or a stall.",
            [row | {"copies": "; ".join(row["copies"])} for row in self.entries],
        )
        if self.comparisons:
            _describe_experiment(page, self._conditions, self.comparisons)
        if copied := [row for row in self.entries if row["copies"]]:
            page.section(
                "Copies",
                "These files have the same weights. Students who run the same code with the same "
                "seed get the same weights too, so ask before you conclude anything.",
            )
            page.table(
                ["File", "Same weights as"], ([_name(x), ", ".join(x["copies"])] for x in copied)
            )
        if unmarked:
            page.section("Without a score")
            page.table(
                ["File", "Why"], ([_name(row), row["problem"] or UNFINISHED] for row in unmarked)
            )
        if marked:
            page.section(
                "Leaderboard", "The method and the teacher time are as each file states them."
            )
            headings = ["Rank", "File", *MEASURES.values(), "Lap, s", "Method", "Teacher time, s"]
            page.table(headings, map(_cells, marked))
            _describe_class(
                page, [row for row in marked if row["method"] and "condition" not in row]
            )
        return page


def _name(row: ResultRow) -> str:
    return str(row["file"]) + (f" ({row['condition']})" if "condition" in row else "")


def _cells(row: ResultRow) -> list[object]:
    figures = (f"{row[key]:.2f}" for key in (*MEASURES, "mean_lap_s"))
    seconds = "–" if row["teacher_seconds"] is None else f"{row['teacher_seconds']:.0f}"
    other = "" if row["taught_on_standard_vehicle"] else ", taught on another vehicle"
    name = _name(row) + (" (a copy)" if row["copies"] else "")
    return [row["rank"], name, *figures, (row["method"] or "–") + other, seconds]


def _pooled(rows: list[ResultRow]) -> list[object]:
    """How many rows there are, and the mean of each measure."""
    return [len(rows), *(mean_text(column(rows, key)) for key in MEASURES)]


def _describe_class(page: Page, rows: list[ResultRow]) -> None:
    places = {row["file"]: place for place, row in enumerate(rows)}
    rows = [x for i, x in enumerate(rows) if all(places.get(file, i) >= i for file in x["copies"])]
    if not rows:
        return
    page.section(
        "By method and teacher time",
        "± is the 95% interval over hand-ins, and copies count once. Students chose their methods, "
        "so a difference may be one between students.",
    )
    by_method, pooled = grouped(sorted(rows, key=lambda row: row["method"]), "method"), []
    for (method, own), (low, high) in itertools.product(
        by_method.items(), itertools.pairwise(BANDS_S)
    ):
        if some := [row for row in own if low <= row["teacher_seconds"] < high]:
            band = f"{low} or more" if high == math.inf else f"{low} to {high}"
            pooled.append([method, band, *_pooled(some)])
    page.table(["Method", "Teacher time, s", "Hand-ins", *MEASURES.values()], pooled)
    axes = plots.panels(2)
    drawn = dict(sorted(by_method.items(), key=lambda each: -len(each[1]))[: len(plots.MARKERS)])
    if len(drawn) < len(by_method):
        page.say(f"The figure has the {len(drawn)} commonest methods.")
    for each, (key, label) in zip(axes, MEASURES.items(), strict=True):
        for number, own in enumerate(drawn.values()):
            seconds = column(own, "teacher_seconds")
            each.scatter(seconds, column(own, key), alpha=0.7, **plots.look(number))
        each.set(xlabel="Teacher time, s", ylabel=label)
    plots.per_lap_axis(axes[1], column(rows, "failures_per_lap"))
    axes[1].legend(axes[1].collections, list(drawn), loc="upper left", bbox_to_anchor=(1, 1))
    page.figure(axes)


def _paired(rows: list[ResultRow]) -> Iterator[ResultRow]:
    conditions = grouped(rows, "condition")
    for first, second in itertools.combinations(sorted(conditions), 2):
        baseline = {row["participant"]: row for row in conditions[first]}
        pairs = [
            (row, baseline[row["participant"]])
            for row in conditions[second]
            if row["participant"] in baseline
        ]
        for key in MEASURES:
            differences = [a[key] - b[key] for a, b in pairs if None not in (a[key], b[key])]
            if not differences:
                continue
            mean, half = fmean(differences), half_interval(differences)
            yield {
                "condition": second,
                "minus": first,
                "measure": key,
                "participants": len(differences),
                "difference": mean,
                "ci95": None if math.isnan(half) else [mean - half, mean + half],
            }


def comparison_cells(row: ResultRow) -> list[object]:
    return [
        f"{row['condition']} minus {row['minus']}",
        MEASURES[row["measure"]],
        row["participants"],
        f"{row['difference']:+.2f}",
        "{:+.2f} to {:+.2f}".format(*row["ci95"]) if row["ci95"] else "–",
    ]


def _describe_experiment(page: Page, rows: list[ResultRow], comparisons: list[ResultRow]) -> None:
    conditions = dict(sorted(grouped(rows, "condition").items()))
    teachers = ", ".join(map(teacher_in_words, sorted(grouped(rows, "teacher"))))
    page.section("Conditions", f"Taught by: {teachers}. ± is the 95% interval over participants.")
    table = ([name, *_pooled(own)] for name, own in conditions.items())
    page.table(["Condition", "Participants", *MEASURES.values()], table)
    page.section(
        "Paired comparisons",
        "Each participant is compared with themselves. A difference below 0 favours the first "
        "condition. These are t intervals, and are not widened for the number of comparisons.",
    )
    page.table(COMPARISON_HEADINGS, map(comparison_cells, comparisons))
    axes, places = plots.panels(2), list(conditions)
    for each, (key, label) in zip(axes, MEASURES.items(), strict=True):
        for own in grouped(sorted(rows, key=lambda row: row["condition"]), "participant").values():
            xs = [places.index(row["condition"]) for row in own if row[key] is not None]
            each.plot(xs, column(own, key), "o-", color="#999999", lw=1)
        means = [fmean(column(own, key) or [math.nan]) for own in conditions.values()]
        each.plot(range(len(places)), means, markersize=9, **plots.look(0))
        each.set(xticks=range(len(places)), xticklabels=places, ylabel=label)
    page.say("A grey line is one participant, and the blue one is the mean.")
    page.figure(axes)
