"""A report: one self-contained page, and its numbers as a CSV file."""

import base64
import csv
import io
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes

from corrigo.lab.plots import STYLE, make_legible
from corrigo.lab.runner import FIGURES, ResultRow, Runner
from corrigo.store.atomic import write_atomically
from corrigo.store.sheets import as_cell

SLIDE = "slide"
_CSS = """
body { font: 17px/1.5 system-ui, sans-serif; color: #1b2030; background: white;
       max-width: 62rem; margin: 2.5rem auto; padding: 0 1.2rem }
p { max-width: 48rem } img { width: 100%; margin-top: 1rem } h2 { margin-top: 2.2rem }
table { border-collapse: collapse; font-size: 15px; font-variant-numeric: tabular-nums }
th, td { padding: .3rem 1.2rem .3rem 0; text-align: left; border-bottom: 1px solid #dde1ea }
"""


class Page:
    """An HTML report being built. All text given to it is escaped."""

    def __init__(self, title: str, lead: str, rows: Sequence[ResultRow]) -> None:
        self._title, self._rows = title, rows
        self._files, self._figure_count = dict[str, bytes](), 0
        self._parts = [f"<h1>{escape(title)}</h1>"]
        self.say(lead)

    def section(self, heading: str, text: str = "") -> None:
        self._parts.append(f"<h2>{escape(heading)}</h2>")
        self.say(text)

    def say(self, text: str) -> None:
        self._parts += [f"<p>{escape(text)}</p>"] if text else []

    def table(self, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
        def line(tag: str, cells: Iterable[object]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

        lines = [line("th", headings), *(line("td", row) for row in rows)]
        self._parts.append(f"<table>{''.join(lines)}</table>")

    def figure(self, axes: Sequence[Axes], name: str = "") -> None:
        """Add a figure to the page. It also gets an SVG and a PNG file, for slides and papers."""
        self._figure_count += not name
        figure, stem = axes[0].get_figure(root=True), name or f"figure-{self._figure_count}"
        assert figure
        stand_ins = make_legible(figure)
        for kind, metadata in (("svg", {"Date": None}), ("png", None)):
            figure.savefig(picture := io.BytesIO(), format=kind, dpi=175, metadata=metadata)
            self._files[f"{stem}.{kind}"] = picture.getvalue()
            # Laying it out takes longer than drawing it, and once is enough.
            figure.set_layout_engine(None)
        about = "; ".join(each.get_title() or each.get_ylabel() for each in axes)
        data = base64.b64encode(picture.getvalue()).decode()
        self._parts.append(f'<img alt="{escape(about)}" src="data:image/png;base64,{data}">')
        self.say(" ".join(f"{number} is {text}." for text, number in stand_ins.items()))

    def write(self, out: Path) -> Path:
        keys = dict.fromkeys(k for row in self._rows for k, v in row.items() if type(v) is not list)
        sheet = io.StringIO()
        csv.writer(sheet).writerows(
            [keys, *([as_cell(r.get(k)) for k in keys] for r in self._rows)]
        )
        write_atomically(out / "results.csv", sheet.getvalue().encode("utf-8"))
        for old in [*(out / FIGURES).glob("figure-*"), *(out / FIGURES).glob(f"{SLIDE}*")]:
            old.unlink()
        (out / FIGURES).mkdir(exist_ok=True)
        for name, data in self._files.items():
            write_atomically(out / FIGURES / name, data)
        head = f'<meta charset="utf-8"><title>{escape(self._title)}</title><style>{_CSS}</style>'
        page = f'<!doctype html>\n<html lang="en">{head}\n' + "\n".join(self._parts) + "\n</html>\n"
        write_atomically(out / "report.html", page.encode("utf-8"))
        return out / "report.html"


def publish(make: Callable[[Runner], Page], runner: Runner) -> Path:
    with runner.claim(), mpl.rc_context(STYLE):  # type: ignore[arg-type]
        page = make(runner)
        if runner.failed:
            page.section(
                "Runs that failed", "They are left out above. The same command tries them again."
            )
            page.table(["Run"], ([line] for line in runner.failed))
        return page.write(runner.out)
