import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.career import cups
from corrigo.career.cups import CUPS
from corrigo.career.daily import daily, daily_on
from corrigo.career.entry import Entry
from corrigo.career.race import TAKEOVER_S, Race, Starter, Takeovers
from corrigo.career.rivals import rivals_in
from corrigo.career.teaching_time import TimeTaught
from corrigo.drivers.driver import Input
from corrigo.learn.analysis.summary import recording_groups
from corrigo.names import VEHICLES
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store import versioned
from corrigo.store.progress import Logbook, Progress, progress_file
from corrigo.tracks.catalog import load_track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import world_of
from corrigo.world.referee import Score
from corrigo.world.state import ticks
from tests.helpers import Steady, moving, steady_run

EVENTS = [event for cup in CUPS for event in cup.events]
STARS = st.frozensets(st.sampled_from(["clean", "podium", "quick-study"]))
ALL = frozenset(("clean", "podium", "quick-study"))


@pytest.mark.parametrize(
    ("seconds", "steered", "failures", "place", "stars"),
    [
        (45, 10, 0, 3, ALL),
        (60, 10, 0, 4, {"clean"}),
        (20, 10, 1, 1, {"podium"}),
        (20, 9, 0, 1, set()),
        (120, 500, 0, 1, set()),
    ],
)
def test_stars_need_teaching_within_the_clock(seconds, steered, failures, place, stars):
    entry = Entry(EVENTS[0], None, TimeTaught((), seconds, steered), None, seconds)
    assert entry.stars(Score(20, failures, 0, 0, failures / 20, 30), place) == stars


@given(st.lists(st.tuples(st.none() | st.floats(1, 1000), STARS), min_size=1))
def test_stars_and_the_best_time_are_never_lost_and_are_stored_whole(results):
    progress = Progress()
    for time, stars in results:
        progress = progress.with_result("event", time, stars)
    record = progress.record("event")
    assert record.stars == frozenset().union(*(stars for _, stars in results))
    assert record.race_time_s == min((time for time, _ in results if time), default=None)
    assert versioned.decode(versioned.encode(progress), Progress, 2, "", "") == progress


def test_school_opens_the_first_cup_and_four_stars_the_next():
    def open_cups(progress):
        return sum(not cups.lock_on(cup, progress) for cup in CUPS)

    graduated = Progress(medals=dict.fromkeys(cups.SCHOOL, "bronze"))
    three = graduated.with_result(EVENTS[0].key, 30, ALL)
    four = three.with_result(EVENTS[1].key, 30, frozenset(["podium"]))
    assert [*map(open_cups, (Progress(), graduated, three, four))] == [0, 1, 1, 2]


def test_two_copies_of_the_game_keep_each_others_stars(home):
    for logbook, event in zip([Logbook(home), Logbook(home)], EVENTS, strict=False):
        logbook.change(lambda old, event=event: old.with_result(event.key, 30, ALL))
        logbook.save()
    assert CUPS[0].stars(progress_file(home).read()) == 6


def test_a_race_allows_three_takeovers_and_a_held_key_uses_one():
    rule, up = Takeovers(), Input((0.0, 1.0))

    def ticks_in_control(seconds):
        rule(Input())
        return sum(rule(up)[1] == 1 for _ in range(ticks(seconds)))

    lengths = [ticks_in_control(10) for _ in range(4)]
    assert lengths[:3] == pytest.approx([ticks(TAKEOVER_S + 0.3)] * 3, abs=2)
    assert lengths[3] == 0


def test_a_race_is_ordered_by_time_with_ten_seconds_for_each_failure():
    track, rivals = load_track("oval"), rivals_in(CUPS[0])
    vehicle = rivals[0].policy.config.vehicle
    race = Race(track, vehicle, [*rivals[:2], Starter("You", None, None)], Steady(0, 1))
    while not race.is_over:
        race.tick()
    own = race.own.run
    assert own.failures > 0
    assert race.own.race_time_s == pytest.approx((own.seconds + 10 * own.failures) / 2)
    assert [r.race_time_s for r in race.order] == sorted(r.race_time_s for r in race.racers)
    assert race.place == 3


@pytest.mark.parametrize("cup", CUPS, ids=lambda cup: cup.name)
def test_the_five_rivals_differ_and_one_of_them_laps_each_event_cleanly(cup):
    rivals = rivals_in(cup)
    assert len({rival.policy.onnx for rival in rivals}) == 5
    for event in cup.events:
        world = world_of(event.track, VEHICLES[event.track.spec.vehicle]())
        assert rivals[0].policy.config.vehicle == world.vehicle
        exams = (examine(rival.policy, [world], 3, Stream.TEST, 0) for rival in rivals)
        assert any(exam.score.failures == 0 for exam in exams)


def test_the_date_alone_picks_the_dailys_track():
    first, second = (daily(datetime.date(2027, 1, day)) for day in (1, 2))
    assert first.track.spec.points != second.track.spec.points
    assert daily_on(first.track) == first
    forged = type(first.track)(replace(second.track.spec, name=first.track.name))
    assert daily_on(forged) is daily_on(load_track("wild:99999999:4")) is None


def test_recordings_are_grouped_by_sitting(tmp_path):
    names = "100000-a-drill 100004-a-drill 100004-a-drill_2 100030-a-correct 110000-a-correct"
    paths = [tmp_path / f"20270101-{name}.jsonl" for name in names.split()]
    found = recording_groups([*paths, tmp_path / "mine.jsonl"])
    assert [(each.name, len(each.paths)) for each in found] == [
        ("a, Drills", 3), ("a, Correct", 1), ("a, Correct", 1), ("mine", 1),
    ]  # fmt: skip


@given(st.floats(0, 25), st.integers(0, 99))
def test_being_put_back_before_a_boulder_gains_no_ground(gap_m, seed):
    world = world_of(load_track("career:rockfall"), VEHICLES["car"]())
    boulder = obstacles_near(world.track, world.at_rest(300, seed), 300)[1]
    run = steady_run(world, start=replace(moving(world, boulder.progress - gap_m, 9), seed=seed))
    before_m = run.state.progress
    run.put_back()
    assert (run.state.progress <= before_m + 1e-4, run.referee.laps < 1e-6) == (True, True)
    assert run.tick() is None
