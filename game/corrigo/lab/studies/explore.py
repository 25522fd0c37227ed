"""Why imitate at all: what it costs to find a reward at the end of a chain."""

from collections.abc import Callable
from statistics import median

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.special import softmax

from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped
from corrigo.tracks.track import Floats

ACTIONS = 3
EPISODES_A_STATE = 12
"""A batch has this many episodes for each state of the chain."""
NPG_STEP = 3.0
SOLVED = 0.5
UNIFORM_STARTS = "From uniform starts"
TEACHERS_STATES = "From the teacher's states"
SHAPED_REWARD = "With a shaped reward"
HELPS = ("From the first state", UNIFORM_STARTS, TEACHERS_STATES, SHAPED_REWARD)


class Chain:
    """One action in each state leads on, and the others step back. The horizon is its length."""

    def __init__(self, length: int, help_: str, rng: np.random.Generator) -> None:
        self.length, self._help, self._rng = length, help_, rng
        self._onward = rng.integers(ACTIONS, size=length)

    def success(self, policy: Floats) -> float:
        """The exact chance of reaching the end from the first state."""
        return float(policy[np.arange(self.length), self._onward].prod())

    def sample_values(self, policy: Floats, episodes: int) -> Floats:
        """Estimate Q from one random action per episode. An action never tried gets NaN."""
        n, rng = self.length, self._rng
        probed = rng.integers(n, size=episodes)
        began = probed if self._help in (UNIFORM_STARTS, TEACHERS_STATES) else np.zeros_like(probed)
        state = rng.integers(n, size=episodes) if self._help == UNIFORM_STARTS else began.copy()
        returns, tried, odds = np.zeros(episodes), np.zeros(episodes, int), policy.cumsum(1)
        for t in range(n):
            live, here = (t >= began) & (state < n), state.clip(max=n - 1)
            action = (rng.random((episodes, 1)) > odds[here, :-1]).sum(1)
            action = np.where(t == probed, rng.integers(ACTIONS, size=episodes), action)
            tried = np.where(t == probed, here * ACTIONS + action, tried)
            after = np.where(action == self._onward[here], here + 1, (here - 1).clip(0))
            reward = (after == n) + (after - here if self._help == SHAPED_REWARD else 0)
            returns += reward * live * (t >= probed)
            state = np.where(live, after, state)
        totals, counts = (np.bincount(tried, w, n * ACTIONS) for w in (returns, None))
        values = np.where(counts > 0, totals / counts.clip(1), np.nan).reshape(n, ACTIONS)
        return np.asarray(values, float)


def natural_gradient(policy: Floats, values: Floats) -> Floats:
    """For a softmax over a table, a natural gradient step adds Q to the logits."""
    return np.asarray(softmax(np.log(policy + 1e-9) + NPG_STEP * values, axis=1))


def policy_iteration(policy: Floats, values: Floats) -> Floats:
    """Act greedily on the fitted Q. A state whose actions all tie keeps its old policy."""
    best = values == values.max(1, keepdims=True)
    return np.where(best.all(1, keepdims=True), policy, best / best.sum(1, keepdims=True))


ALGORITHMS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "Natural policy gradient": natural_gradient,
    "Fitted policy iteration": policy_iteration,
}


def episodes_needed(algorithm: str, chain: Chain, most: int) -> int | None:
    policy, batch = np.full((chain.length, ACTIONS), 1 / ACTIONS), EPISODES_A_STATE * chain.length
    for used in range(batch, most + 1, batch):
        values = chain.sample_values(policy, batch)
        # A state teaches nothing until each of its actions has been tried.
        values[np.isnan(values).any(1)] = 0
        policy = ALGORITHMS[algorithm](policy, values)
        if chain.success(policy) >= SOLVED:
            return used
    return None


def run_one(
    algorithm: str, help_: str, seed: int, lengths: tuple[int, ...], most: int
) -> list[ResultRow]:
    rows, rng = list[ResultRow](), np.random.default_rng(seed)
    row = {"algorithm": algorithm, "help": help_, "seed": seed}
    for length in lengths:
        hopeless = rows and rows[-1]["episodes"] is None
        needed = None if hopeless else episodes_needed(algorithm, Chain(length, help_, rng), most)
        rows.append(row | {"states": length, "episodes": needed})
    return rows


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, most = (3, 100_000) if quick else (7, 1_000_000)
    lengths = (2, 4, 6, 8, 12) if quick else (2, 4, 6, 8, 10, 12, 16, 20)
    rows = runner(
        Task(f"{name}, {help_}, seed {each}", run_one, (name, help_, each, lengths, most))
        for name in ALGORITHMS
        for help_ in HELPS
        for each in range(seed, seed + seeds)
    )
    page = Page(
        "Why imitate at all?",
        "A chain has N states, a horizon of N and one reward, at its end. One of three actions "
        "leads on and the others step back, so random play succeeds with chance 3^−N. See the "
        "episodes grow exponentially from the first state, and slowly once the learner starts "
        "where a teacher has been. Uniform starts and a shaped reward help too, but they need a "
        "simulator that can start anywhere, or somebody who knows the way.",
        rows,
    )
    axes, table = plots.panels(len(ALGORITHMS), sharey=True, height=4.4), []
    for each, (algorithm, runs) in zip(axes, grouped(rows, "algorithm").items(), strict=False):
        for number, (help_, own) in enumerate(grouped(runs, "help").items()):
            steps, look = grouped(own, "states").values(), plots.look(number)
            medians = [median(row["episodes"] or np.inf for row in step) for step in steps]
            solved = [row for row in own if row["episodes"]]
            each.plot(lengths, medians, label=help_, **look)
            each.scatter(
                column(solved, "states"), column(solved, "episodes"), s=9, alpha=0.3, **look
            )
            table.append([algorithm, help_, *(f"{m:,.0f}" if m <= most else "–" for m in medians)])
        each.plot(lengths, np.power(3.0, lengths), "k:", label="3^N")
        plots.log_axis(each, "y")
        each.set(title=algorithm, xlabel="States, N", ylabel="Episodes", ylim=(10, most))
        each.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0].legend(loc="lower right")
    page.figure(axes)
    page.section(
        "Episodes needed",
        f"Until the policy succeeds half the time from the first state: the median of {seeds} "
        f"seeds. A dash is more than {most:,}. Uniform starts are any state at any time.",
    )
    page.table(["Algorithm", "Episodes start", *(f"N = {n}" for n in lengths)], table)
    return page
