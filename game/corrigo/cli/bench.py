"""`bench`: the published speed figures, beside their baselines."""

from dataclasses import asdict
from typing import Annotated

from corrigo import names
from corrigo.cli import options, output


def bench(
    only: Annotated[
        list[names.BenchName] | None, options.choice("Just this part. May repeat.")
    ] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Measure the speed of each part beside its baseline, on one core. It takes a few minutes."""
    from corrigo.bench.suite import measure

    with output.stages() as stage:
        figures = list(measure(only, stage))
    rows = (
        (
            f.work,
            f"{f.value:,.3g}",
            f.baseline,
            f"{f.baseline_value:,.3g}",
            f"{f.ratio:,.3g}",
            f.verdict,
        )
        for f in figures
    )
    output.show(
        as_json,
        {"figures": [asdict(f) | {"ratio": f.ratio, "met": f.met} for f in figures]},
        output.table(["Work", "Measured", "Baseline", "Its figure", "Ratio", "Must reach"], rows),
    )
