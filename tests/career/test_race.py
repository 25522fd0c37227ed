import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.career.co_driving import FULL_S, REFILL, Meter
from corrigo.career.cups import CUPS
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_in
from corrigo.career.starters import Starter
from corrigo.drivers.driver import Input
from corrigo.world.state import TICK_S, ticks
from scripts.races import RaceWatch
from tests.helpers import Steady, slow_but

HARVEST, CRYSTAL = CUPS[0], CUPS[4]


def race_of(cup, seed=0, person=None):
    rivals = rivals_in(cup)
    grid = [*rivals[::-1], *([Starter("You", None, None)] if person else [])]
    return Race(cup.events[0].track, rivals[0].policy.config.vehicle, grid, seed, person)


@pytest.mark.parametrize("seed", slow_but(range(4), 0))
def test_cars_change_places_without_overlapping_and_finish_in_the_order_of_their_times(seed):
    # One of them holds the throttle down and never steers, so it runs into the others.
    watch = RaceWatch(race := race_of(HARVEST, seed, Steady(0, 1)))
    crossed = {}
    while not all(race.has_stopped(racer) for racer in race.racers[:-1]):
        race.tick()
        watch.look()
        for racer in filter(race.has_stopped, race.racers):
            crossed.setdefault(racer, race.ticks * TICK_S)
    assert (watch.overlap_m2, race.own.bumps > 0, watch.changes_of_place > 0) == (0, True, True)
    assert [x.time_s for x in crossed] == pytest.approx([*crossed.values()], abs=TICK_S)
    times_s = [racer.time_s for racer in race.order[: len(crossed)]]
    assert times_s == sorted(racer.time_s for racer in crossed)


def test_a_seed_gives_the_same_race_and_another_gives_another():
    def after_five_seconds(seed):
        race = race_of(HARVEST, seed)
        for _ in range(ticks(5)):
            race.tick()
        return [racer.reached_m for racer in race.racers]

    assert after_five_seconds(1) == after_five_seconds(1) != after_five_seconds(2)


def test_a_cave_is_a_time_trial_whose_ghosts_cannot_be_touched():
    race = race_of(CRYSTAL)
    race.tick()
    assert (race.is_solid, {racer.run.state.others for racer in race.racers}) == (False, {()})


@given(st.lists(st.tuples(st.sampled_from([(0, 0), (1, 0), (0, -1)]), st.floats(0, 20))))
def test_however_the_keys_are_used_the_meter_gives_no_more_than_it_holds_and_gains(presses):
    meter, steps = Meter(), [keys for keys, seconds in presses for _ in range(ticks(seconds))]
    used_s = sum(max(meter(Input(keys))) == 1 and not meter.is_empty for keys in steps) * TICK_S
    assert used_s <= FULL_S + REFILL * (len(steps) * TICK_S - used_s) + TICK_S


def test_a_held_key_drives_for_about_a_third_of_a_minute_and_only_on_its_own_axis():
    meter = Meter()
    controls = [meter(Input((0.0, 1.0))) for _ in range(ticks(60))]
    assert not any(steering for steering, _ in controls)
    assert 18 < sum(throttle == 1 for _, throttle in controls) * TICK_S < 26
