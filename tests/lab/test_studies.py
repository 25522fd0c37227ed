import numpy as np
import pytest

from corrigo.lab.stats import column, grouped, log_slope
from corrigo.lab.studies import explore, horizon, realizable, ross2011, starts
from corrigo.lab.studies.ridge import Ridge
from tests.lab.test_compare import rows_in


def test_simulated_costs_are_within_sampling_error_of_the_exact_ones():
    rows = horizon.small_problems(20_000, seed=0)
    assert max(abs(row["cost"] - row["exact"]) / row["standard_error"] for row in rows) < 4
    fork = grouped(grouped(rows, "problem")["Fork"], "method").values()
    slopes = [log_slope(column(own, "horizon"), column(own, "cost")) for own in fork]
    assert slopes == pytest.approx([2, 1], abs=0.06)


def test_random_play_reaches_the_end_of_the_chain_once_in_three_to_the_n():
    chain = explore.Chain(3, explore.HELPS[0], np.random.default_rng(0))
    uniform = np.full((3, 3), 1 / 3)
    assert chain.success(uniform) == pytest.approx(1 / 27)
    assert chain.sample_values(uniform, 200_000)[2].max() == 1


@pytest.mark.slow
def test_the_teachers_states_turn_exponential_search_into_cheap_search(cli, tmp_path):
    assert cli("study explore --quick --jobs 1 --out", tmp_path).status == 0
    longest = grouped([row for row in rows_in(tmp_path) if row["states"] == "12"], "help")
    assert all(int(row["episodes"] or 10**9) > 20_000 for row in longest["From the first state"])
    assert all(int(row["episodes"]) < 20_000 for row in longest["From the teacher's states"])


def test_the_kart_methods_share_their_first_lap_and_a_grey_sky_is_harder_than_a_black_one():
    supervised, dagger, dark = (
        ross2011.run_all(name, f"Sky {sky}", range(1), 1, 2)[0]
        for name, sky in (("Supervised", 120), ("DAgger", 120), ("DAgger", 0))
    )
    assert supervised | {"method": "DAgger"} == dagger
    assert dark["falls_per_lap"] < dagger["falls_per_lap"]


def test_ridge_regression_gives_the_textbook_weights_as_its_data_outgrows_its_columns():
    rng, ridge = np.random.default_rng(0), Ridge(0.1)
    x, y, probe = rng.normal(3, 1, (40, 15)), rng.normal(size=40), rng.normal(size=15)
    for end in range(10, 41, 10):
        ridge.add(x[end - 10 : end], y[end - 10 : end])
        centred = x[:end] - x[:end].mean(0)
        gram = centred.T @ centred / end + 0.05 * np.eye(15)
        weights = np.linalg.solve(gram, centred.T @ y[:end] / end)
        wanted = (probe - x[:end].mean(0)) @ weights + y[:end].mean()
        assert ridge.fitted()(probe) == pytest.approx(wanted)


def test_a_matching_model_fits_its_teacher_better_than_a_linear_one():
    matched, weak = (realizable.run_one(c, 0, (120,), 1)[0] for c in list(realizable.CASES)[:2])
    assert matched["squared_error"] < weak["squared_error"] / 3


def test_a_clone_of_one_start_is_examined_under_each_variety():
    rows = starts.run_one("One start", 0, 12)
    assert [row["examined_with"] for row in rows] == list(starts.RANDOMIZATIONS)
    assert rows[-1]["failures_per_lap"] > 0
