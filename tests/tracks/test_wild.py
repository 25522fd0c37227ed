import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.tracks.catalog import load_track
from corrigo.tracks.check import flaw
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad


@settings(max_examples=24)
@given(st.integers(0, 10**6), st.integers(1, 10), st.sampled_from([Car(), Quad()]))
def test_the_expert_drives_any_wild_track(seed, level, vehicle):
    track = load_track(f"wild:{seed}:{level}", vehicle.terrain)
    assert flaw(track) is None
    score = examine(teacher_for("expert"), [World(track, vehicle)], 1, Stream.TEST, 0).score
    assert (score.failures, score.laps) == (0, 1)


@pytest.mark.parametrize("terrain", [Car.terrain, Quad.terrain], ids=["road", "cave"])
def test_higher_levels_have_more_hazards_and_more_wind(terrain):
    specs = [load_track(f"wild:3:{level}", terrain).spec for level in (1, 5, 10)]
    for measure in (lambda s: len(s.obstacles), lambda s: len(s.open_edges), lambda s: s.gust_mps):
        low, middle, high = map(measure, specs)
        assert low < middle < high


def test_the_default_level_is_five_and_there_is_no_eleventh():
    assert load_track("wild:3").spec == load_track("WILD:3:5").spec
    with pytest.raises(UserError, match="10"):
        load_track("wild:3:11")
