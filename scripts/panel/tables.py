"""The panel's rows as the tables of docs/figures.md."""

from collections.abc import Iterator
from statistics import fmean

from corrigo.lab.runner import ResultRow
from corrigo.lab.stats import column, grouped, mean_text
from scripts.panel.courses import BEGINNERS, FOUR

RATE = "failures_per_lap"
GROUPS = ("The four", "The beginners", "All")


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def scores(rows: list[ResultRow], baseline: str) -> Iterator[str]:
    """A line for each title. Its difference from `baseline` is paired by player and seed."""
    paired = (f"{group}, minus {baseline}" for group in GROUPS)
    yield _line("Where", "What", "Learners", *GROUPS, *paired, "Lap, s", "Race, s", "CPU, s")
    for where, here in grouped(rows, "where").items():
        base = {(x["player"], x["seed"]): x[RATE] for x in here if x["title"] == baseline}
        for title, own in grouped(here, "title").items():
            parts = [[x for x in own if x["player"] in them] for them in (FOUR, BEGINNERS)] + [own]
            differences = (
                [x[RATE] - base[key] for x in part if (key := (x["player"], x["seed"])) in base]
                for part in parts
            )
            rates = (*(column(part, RATE) for part in parts), *differences)
            times = (column(own, key) for key in ("mean_lap_s", "race_time_s", "cpu_s"))
            cells = *(mean_text(x, 3) for x in rates), *(mean_text(x, 1) for x in times)
            yield _line(where, title, len(own), *cells)


def encounters(rows: list[ResultRow]) -> Iterator[str]:
    """A line for each title, and then each player's passes."""
    keys = "bumps_per_lap", "passes_per_lap", RATE, "mean_lap_s"
    yield _line(
        "What", "Learners", *keys, *(f"{x}: bumps, passes" for x in grouped(rows, "player"))
    )
    for title, own in grouped(rows, "title").items():
        each = (
            ", ".join(f"{fmean(column(its, key)):.2f}" for key in keys[:2])
            for its in grouped(own, "player").values()
        )
        yield _line(title, len(own), *(mean_text(column(own, key)) for key in keys), *each)


def curves_by_group(rows: list[ResultRow]) -> Iterator[str]:
    """Failures per lap against teacher time."""
    rows = sorted(rows, key=lambda row: row["seconds"])
    yield _line("Teachers", "Method", *(f"{x:g} s" for x in grouped(rows, "seconds")))
    for group, players in zip(GROUPS, (FOUR, BEGINNERS), strict=False):
        for title, own in grouped((x for x in rows if x["player"] in players), "title").items():
            rates = (column(its, RATE) for its in grouped(own, "seconds").values())
            yield _line(group, title, *(mean_text(each, 3) for each in rates))
