"""The charts that reports share."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter

from corrigo.lab.runner import ResultRow
from corrigo.lab.stats import column, grouped, half_interval
from corrigo.tracks.track import Track

# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers differ as well.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
SEEDS_FOR_A_BAND = 5
MARKERS = "os^Dv<>PX*"
STYLE = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "font.size": 14,
    "axes.titlesize": 14,
    "lines.linewidth": 2,
    "svg.hashsalt": "corrigo",
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
    "legend.fontsize": 12,
}


def panels(count: int, across: int = 2, height: float = 3.9, **share: Any) -> list[Axes]:
    down = -(-count // across)
    figure = Figure((11, height * down), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **share).flat)
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def look(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def curves(
    axes: Axes,
    rows: Sequence[ResultRow],
    by: str,
    x: str,
    y: str,
    step: str = "round",
    log: str = "",
    dots: bool = True,
) -> None:
    """Plot a curve for each value of `by`: the mean, and a dot for each seed.

    A band shows the 95% interval, unless there are too few seeds for that to mean much.
    """
    for number, (name, own) in enumerate(grouped(rows, by).items()):
        known = [row for row in own if row[y] is not None]
        steps, style = grouped(known, step).values(), look(number)
        xs = [fmean(column(each, x)) for each in steps]
        means = np.array([fmean(column(each, y)) for each in steps])
        halves = np.array([half_interval(column(each, y)) for each in steps])
        axes.plot(xs, means, label=name, markersize=5, **style)
        if dots:
            axes.scatter(column(known, x), column(known, y), s=16, alpha=0.4, lw=0, **style)
        if min(map(len, steps), default=0) >= SEEDS_FOR_A_BAND:
            low, high = (means - halves).clip(0), means + halves
            axes.fill_between(xs, low, high, color=style["color"], alpha=0.12, lw=0)
    axes.set(xlabel=_axis_label(x), ylabel=_axis_label(y))
    # An interval from a few seeds can be far wider than the data, and must not set the scale.
    values = column(rows, y) or [1.0]
    if "x" in log:
        log_axis(axes, "x")
    if "y" in log:
        log_axis(axes, "y")
        axes.set_ylim(max(min(values), 1e-6) / 1.5, max(*values, 1e-5) * 1.5)
    elif y.endswith("_per_lap"):
        per_lap_axis(axes, values)
    else:
        margin = (max(values) - min(values)) / 10 + 1e-6
        axes.set_ylim(min(values) - margin, max(values) + margin)
    axes.legend()


def against_teacher_time(axes: Axes, rows: Sequence[ResultRow], teachers_rate: float) -> None:
    """Failures per lap for each `title` of the rows, and a level line for the teacher's own."""
    curves(axes, rows, "title", "teacher_seconds", "failures_per_lap", dots=False)
    label = f"The teacher itself: {teachers_rate:.2f}"
    axes.axhline(teachers_rate, color="#444444", ls="--", lw=1.5, zorder=1, label=label)
    per_lap_axis(axes, [*(y for line in axes.lines for y in np.ravel(line.get_ydata()))])
    axes.set(xlabel="Teacher time, seconds", ylabel="Failures per lap\n(log scale above 0.1)")
    axes.set_xlim(left=0)
    # Below the axes, so that it covers no curve.
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3 if len(axes.lines) == 3 else 2
    )


def per_lap_axis(axes: Axes, values: Sequence[float]) -> None:
    """Logarithmic, but for a stretch at the bottom that holds 0. A tick lies above every value."""
    most = max([0.1, *values])
    steps = (1, 2, 5) if most < 50 else (1,)
    ticks = [0, 0.05] if most < 50 else [0.0]
    rising = (step * 10.0**power for power in itertools.count(-1) for step in steps)
    while ticks[-1] <= most:
        ticks.append(next(rising))
    axes.set_yscale("symlog", linthresh=0.1, linscale=0.6)
    axes.set_yticks(ticks, [f"{tick:,.7g}" for tick in ticks])
    axes.set_yticks([], minor=True)
    axes.set_ylim(-0.01, ticks[-1])


def log_axis(axes: Axes, which: str) -> None:
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = axes.xaxis if name == "x" else axes.yaxis
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter("{x:,.7g}")
        axis.set_minor_formatter(NullFormatter())


def track_map(axes: Axes, track: Track, rows: Sequence[ResultRow], number: int) -> None:
    """Draw the track with the paths that these rows drove and the places where they failed."""
    for edge in (track.left, track.right):
        axes.plot(*np.vstack([edge, edge[:1]]).T, color="#555555", lw=0.7)
    for path in itertools.chain.from_iterable(row["paths"] for row in rows):
        axes.plot(*np.array(path).T, color=look(number)["color"], lw=0.5, alpha=0.6)
    failures = np.array([at for row in rows for at in row["failed_at"]]).reshape(-1, 2)
    axes.scatter(failures[:, 0], failures[:, 1], marker="x", color="black", s=30, zorder=3)
    axes.set_aspect("equal")
    axes.set_axis_off()


def make_legible(figure: Figure) -> dict[str, str]:
    """Give each text a font that has its letters. If none has, a number stands in for the text.

    Returns those texts with their numbers, for the caption, where the browser draws them.
    """
    stand_ins: dict[str, str] = {}
    for text in figure.findobj(Text):
        words = text.get_text()
        if _has_letters(font_manager.findfont(text.get_fontproperties()), words):
            continue
        fonts = sorted(font_manager.fontManager.ttflist, key=lambda f: (f.weight != 400, f.name))
        # Last Resort has a placeholder for every letter.
        paths = (font.fname for font in fonts if "Last" not in font.name)
        if path := next((path for path in paths if _has_letters(path, words)), None):
            text.set_fontproperties(
                font_manager.FontProperties(fname=path, size=text.get_fontsize())
            )
        else:
            text.set_text(stand_ins.setdefault(words, f"[{len(stand_ins) + 1}]"))
    return stand_ins


def _has_letters(font_file: str, words: str) -> bool:
    with suppress(OSError, RuntimeError):
        font = font_manager.get_font(font_file)
        letters = words.replace("\n", "")
        return font.scalable and all(font.get_char_index(ord(letter)) for letter in letters)
    return False


def _axis_label(key: str) -> str:
    with_units = {"teacher_seconds": "Teacher time, s", "mean_lap_s": "Lap time, s"}
    return with_units.get(key, key.replace("_", " ").capitalize())
