"""Why imitate at all: what it costs to find a reward at the end of a chain."""

from collections.abc import Callable, Sequence
from functools import cache
from statistics import median
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped
from corrigo.tracks.track import Floats
from corrigo.world.compiler import compiled_apart
from corrigo.world.entries import Table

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
        first = rng.integers(n, size=episodes) if self._help == UNIFORM_STARTS else began
        totals, counts = np.zeros((2, n, ACTIONS))
        _compiled_play()(
            policy.cumsum(1), self._onward, self._help == SHAPED_REWARD,
            first, began, probed, rng.random((episodes, n)), totals, counts,
        )  # fmt: skip
        return np.where(counts > 0, totals / counts.clip(1), np.nan)


def play(
    cumulative: Table,
    onward: Sequence[int],
    is_shaped: bool,
    first_states: Sequence[int],
    first_times: Sequence[int],
    probed_times: Sequence[int],
    draws: Table,
    totals: Table,
    counts: Table,
) -> None:
    """Play each episode, and add its return to the state and the random action that it probed."""
    for episode, probed in enumerate(probed_times):
        state, tried = first_states[episode], (0, 0)
        for t in range(first_times[episode], len(onward)):
            action = 0
            if t == probed:
                action = int(draws[episode, t] * ACTIONS)
                tried = state, action
                counts[tried] += 1
            while (
                t != probed
                and action < ACTIONS - 1
                and draws[episode, t] > cumulative[state, action]
            ):
                action += 1
            after = state + 1 if action == onward[state] else max(state - 1, 0)
            if t >= probed:
                totals[tried] += int(after == len(onward)) + (after - state if is_shaped else 0)
            if (state := after) == len(onward):
                break


@cache
def _compiled_play() -> Any:
    return compiled_apart(play).play


def natural_gradient(policy: Floats, values: Floats) -> Floats:
    """For a softmax over a table, a natural gradient step adds Q to the logits."""
    odds = (policy + 1e-9) * np.exp(NPG_STEP * values)
    return np.asarray(odds / odds.sum(1, keepdims=True))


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
