"""Why errors compound: simulated costs against exact ones, and then the simulator itself."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from corrigo.drivers.teachers import Expert
from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, log_slope
from corrigo.lab.studies import chains
from corrigo.lab.trial import taught
from corrigo.learn.config import TeachingConfig
from corrigo.names import METHODS
from corrigo.run.seeds import Stream
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import PLAIN, Recipe
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Floats
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.vehicles.car import Car

E = 0.002
HORIZONS = (4, 8, 16, 32, 64, 128, 256)
DISCOUNTS = (0.75, 0.875, 0.95, 0.975, 0.99)
TICKS = (120, 240, 480, 960, 1920)
SIMULATED = {"bc": "Cloning", "dagger": "DAgger"}
SAYS = {
    "Tree": "The teacher always goes left, and each disagreement costs 1. One slip, and the clone "
    "is wrong for the rest of the episode: its cost is about eT²/2, until it nears T itself.",
    "Fork": "A slip at the root leads into lane A in odd rounds and B in even ones. Trained on the "
    "newest round only, the learner always knows the wrong lane and pays eT². DAgger keeps both, "
    "and pays eT from round 3.",
    "Three states": "A slip leads to s2, where the clone stays: its gap is eH(H−1). Once s2 is "
    "labelled it loses one step, and the gap is eH.",
    "Three states, discounted": "The same with a discount g, against the bounds 2e/(1−g)² for "
    "cloning and 2e/(1−g) for DAgger. If no action leads out of s2, labels there cannot help, and "
    "DAgger breaks its bound: that bound needs mistakes to be recoverable.",
}


def _cases(n: int, rng: np.random.Generator) -> Iterator[tuple[str, str, float, Floats, float]]:
    """Yield the problem, the learner, the horizon, the simulated costs and the exact mean."""
    for t in HORIZONS:
        yield "Tree", "Cloning", t, chains.tree(E, t, n, rng), chains.tree_exact(E, t)
        yield "Fork", "Interactive BC", t, chains.fork(E, t, 3, False, n, rng), E * t * t
        yield "Fork", "DAgger", t, chains.fork(E, t, 3, True, n, rng), E * t
        for name, back, exact in (("Cloning", False, E * t * (t - 1)), ("DAgger", True, E * t)):
            yield "Three states", name, t, chains.three_states(E * t, t, 1, back, n, rng), exact
    for g in DISCOUNTS:
        slip, steps = E / (1 - g), chains.steps_for(g)
        for name, back in (("Cloning", False), ("DAgger", True), ("DAgger, no way back", False)):
            costs = chains.three_states(slip, steps, g, back, n, rng)
            exact = slip * g if back else slip * g / (1 - g)
            yield "Three states, discounted", name, 1 / (1 - g), costs, exact


def small_problems(episodes: int, seed: int) -> list[ResultRow]:
    return [
        {
            "problem": problem,
            "method": method,
            "horizon": horizon,
            "cost": costs.mean(),
            "standard_error": costs.std() / math.sqrt(episodes),
            "exact": exact,
        }
        for problem, method, horizon, costs, exact in _cases(episodes, np.random.default_rng(seed))
    ]


def simulator(method: str, seed: int, runs: int) -> list[ResultRow]:
    """With respawn off, each tick after the first failure costs 1."""
    world = World(load_track("circuit"), Car())
    teaching = TeachingConfig(
        METHODS[method](), (world.track,), Recipe(seed, PLAIN), rounds=2, round_seconds=40
    )
    policy, varied = (
        taught(config_for(Car()), Expert(), teaching).policies[-1],
        Randomization("varied"),
    )
    batch = RefereedBatch.of(
        (world, varied.start(world, Stream.TEST.seed(seed, i))) for i in range(runs)
    )
    going, lasted = batch.all, batch.tallies["ticks"]
    while len(going) and lasted[going[0]] < TICKS[-1]:
        actions = policy.actions(policy.config.sensor.sense(batch, going))
        if batch.tick(going, actions.astype(float)):
            going = np.setdiff1d(going, batch.failed(going))
            batch.redraw()
    row = {"problem": "Simulator", "method": SIMULATED[method], "seed": seed}
    return [row | {"horizon": t, "cost": (t - lasted).clip(0).mean()} for t in TICKS]


def study(runner: Runner, quick: bool, seed: int) -> Page:
    episodes, seeds, runs = (20_000, 1, 30) if quick else (100_000, 4, 80)
    tasks = [Task("the small problems", small_problems, (episodes, seed))] + [
        Task(f"{method} in the simulator, seed {each}", simulator, (method, each, runs))
        for each in range(seed, seed + seeds)
        for method in SIMULATED
    ]
    rows = runner(tasks)
    page = Page(
        "Why errors compound",
        f"A learner errs on a share e = {E} of the teacher's states. What does that cost over a "
        "horizon? Look at the slopes on these log-log axes: 2 is quadratic, and 1 is linear. "
        f"Markers are means of {episodes:,} simulated episodes, and lines are exact.",
        rows,
    )
    for problem, own in grouped(rows, "problem").items():
        axes = plots.panels(1, across=1, height=3.8)
        if problem == "Simulator":
            _show_simulator(page, axes[0], own, runs)
        else:
            _show_exact(page, axes[0], problem, own)
    return page


def _show_exact(page: Page, axes: Axes, problem: str, rows: list[ResultRow]) -> None:
    table = []
    for number, (method, own) in enumerate(grouped(rows, "method").items()):
        horizons, costs, look = column(own, "horizon"), column(own, "cost"), plots.look(number)
        axes.plot(horizons, column(own, "exact"), color=look["color"], lw=1)
        axes.plot(horizons, costs, ls="", label=method, ms=10 - 2 * number, **look)
        off = max(abs(row["cost"] - row["exact"]) / row["standard_error"] for row in own)
        table.append([method, f"{log_slope(horizons, costs):.2f}", f"{off:.1f} standard errors"])
    axes.set(xlabel="Horizon", ylabel="Cost")
    if "discounted" in problem:
        for power, dashes, label in ((2, "--", "2e/(1−g)²"), (1, ":", "2e/(1−g)")):
            axes.plot(
                horizons, 2 * E * np.power(horizons, power), dashes, color="black", label=label
            )
        axes.set(xlabel="Effective horizon, 1/(1−g)")
    plots.log_axis(axes, "xy")
    axes.legend()
    page.section(problem, SAYS[problem])
    page.figure([axes])
    page.table(["Learner", "Slope", "Furthest from exact"], table)


def _show_simulator(page: Page, axes: Axes, rows: list[ResultRow], runs: int) -> None:
    plots.curves(axes, rows, "method", "horizon", "cost", step="horizon", log="xy")
    axes.set(xlabel="Horizon, ticks", ylim=(0.01, TICKS[-1]))
    page.section(
        "The simulator",
        f"Two rounds of 40 s from expert on circuit, then {runs} runs a seed from varied "
        "starts, with respawn off and a cost of 1 for each tick after the first failure. Nobody "
        "recovers from that, so expect DAgger to lower the constant and not the slope. The "
        "shortest horizons mostly measure the odd starts.",
    )
    page.figure([axes])
    means = {
        method: [float(np.mean(column(at, "cost"))) for at in grouped(own, "horizon").values()]
        for method, own in grouped(rows, "method").items()
    }
    page.table(
        ["Learner", f"Slope from {TICKS[2]} ticks on", f"Cost at {TICKS[-1]:,} ticks"],
        (
            [name, f"{log_slope(TICKS[2:], costs[2:]):.2f}", f"{costs[-1]:.1f}"]
            for name, costs in means.items()
        ),
    )
