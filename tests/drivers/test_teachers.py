import itertools

import pytest

from corrigo.drivers.driver import Cues
from corrigo.drivers.teachers import teacher_for
from corrigo.names import PLAYERS
from corrigo.run.exam import alone, examine
from corrigo.run.seeds import Stream
from corrigo.store.learners.roster import named
from corrigo.store.lines import Tick
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
from scripts.presses import drive, statistics
from tests.helpers import advance, moving, slow_but


def exam(name, worlds, laps):
    return examine(teacher_for(name), worlds, laps, Stream.TEST, 0).score


def test_expert_laps_circuit_cleanly_at_the_pace_that_the_referee_assumes(circuit):
    score = exam("expert", [circuit], 5)
    pace = circuit.plan.mean_pace_mps
    assert score.failures == 0
    assert 30 < score.mean_lap_s < 45
    assert circuit.track.length / score.mean_lap_s == pytest.approx(pace, rel=0.05)


def test_expert_laps_random_tracks_cleanly():
    assert (
        exam("expert", [World(load_track(f"random:{n}"), Car()) for n in range(12)], 1).failures
        == 0
    )


def test_keys_is_slower_than_expert_and_seldom_fails(circuit):
    keys, expert = exam("keys", [circuit], 10), exam("expert", [circuit], 2)
    assert keys.failures_per_lap <= 0.2
    assert 0.78 < expert.mean_lap_s / keys.mean_lap_s < 0.88


def test_keys_presses_whole_keys_for_at_least_a_tenth_of_a_second(circuit):
    run, steering = alone(teacher_for("keys"), circuit, circuit.at_rest(0, 0)), []
    run.listeners.append(lambda line: isinstance(line, Tick) and steering.append(line.teacher[0]))
    advance(run, 900)
    assert set(steering) == {-1, 0, 1}
    assert min([len(list(same)) for _, same in itertools.groupby(steering)][:-1]) >= 3


@pytest.mark.parametrize("delay_ms", [250, 400])
def test_keys_answers_late_while_it_only_watches(oval, delay_ms):
    def ticks_to_answer(seed):
        keys = teacher_for("keys", delay_ms=delay_ms).join(oval, "label", seed)
        calm, astray = moving(oval, 0, 15), moving(oval, 0, 15, offset=-4, turned=-0.3)
        for tick in itertools.count(-40):
            if keys.respond(calm if tick < 0 else astray, Cues()).action[0] == 1 and tick >= 0:
                return tick
        return None

    lags = [ticks_to_answer(seed) for seed in range(30)]
    assert sum(lags) / 30 / 30 * 1000 == pytest.approx(delay_ms, rel=0.15)
    assert len(set(lags)) > 2


@pytest.mark.parametrize("kind", slow_but(["car", "quad"], "car"))
@pytest.mark.parametrize("player", ["tapper", "weaver", "leadfoot"])
def test_each_player_drives_wild_tracks_with_whole_keys_and_seldom_fails(player, kind):
    keys, score = drive(player, kind, [f"wild:{seed}" for seed in range(10)], 2)
    assert {key for both in keys for key in both} == {-1, 0, 1}
    assert score.failures_per_lap <= 0.6


@pytest.mark.parametrize("kind", slow_but(["car", "quad"], "car"))
@pytest.mark.parametrize("player", ["rusher", "fumbler"])
def test_each_beginner_gets_round_wild_tracks_but_often_fails(player, kind):
    keys, score = drive(player, kind, [f"wild:{seed}" for seed in range(16)], 1)
    assert {key for both in keys for key in both} == {-1, 0, 1}
    assert 0.2 < score.failures_per_lap < 2


@pytest.mark.parametrize("player", [*PLAYERS])
def test_every_player_needs_a_moment_after_a_cut(oval, player):
    source, astray = teacher_for(player).join(oval, "drive", 0), moving(oval, 0, 8, -3, -0.3)
    for _ in range(2):
        pressed = [any(source.respond(astray, Cues(in_control=True)).action) for _ in range(60)]
        assert 12 <= pressed.index(True) < 40
        source.reset()


def test_the_players_press_their_keys_in_different_ways():
    tapper, weaver, leadfoot = (
        statistics(drive(player, "car", ["wild:0", "wild:1"], 1)[0])
        for player in ("tapper", "weaver", "leadfoot")
    )
    assert tapper["Median press, ms"] < 100 < weaver["Median press, ms"]
    assert weaver["Opposite key next, %"] > 2 * tapper["Opposite key next, %"]
    assert leadfoot["Throttle held, %"] > 1.5 * tapper["Throttle held, %"]


def test_a_persons_learner_comes_before_a_simulated_player_of_its_name(cli, home):
    assert cli("eval weaver --laps 1 --json").json["round"] is None
    named(home, "sample-cloned").copy_to(named(home, "Weaver"))
    assert cli("eval weaver --laps 1 --json").json["round"] == 1
