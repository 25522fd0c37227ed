import datetime
from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.career import cups
from corrigo.career.championship import POINTS, locks, standing, standings, with_trophy
from corrigo.career.co_driving import Meter
from corrigo.career.corners import corners_of
from corrigo.career.cups import CUPS
from corrigo.career.daily import daily, daily_on
from corrigo.career.entry import Entry
from corrigo.career.purpose import CONVINCING, Agreement, agreement_in
from corrigo.career.rivals import rivals_in
from corrigo.career.teaching_time import TimeTaught
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.analysis.summary import recording_groups
from corrigo.names import VEHICLES
from corrigo.run.control import policy_drives
from corrigo.run.exam import drive_laps, examine
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store import versioned
from corrigo.store.lines import Tick
from corrigo.store.progress import OWN, Logbook, Progress, progress_file
from corrigo.tracks.catalog import load_track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import world_of
from corrigo.world.referee import Score
from corrigo.world.state import ticks
from scripts.thoughtless import THOUGHTLESS
from tests.helpers import advance, moving, slow_but, steady_run

EVENTS = [event for cup in CUPS for event in cup.events]
STARS = st.frozensets(st.sampled_from(["clean", "podium", "quick-study"]))
MEANT = Agreement(100, 100)
ALL = frozenset(("clean", "podium", "quick-study"))


@pytest.mark.parametrize(
    ("seconds", "agreement", "failures", "stars"),
    [
        (45, MEANT, 0, {"clean", "quick-study"}),
        (60, MEANT, 0, {"clean"}),
        (20, MEANT, 1, set()),
        (20, Agreement(24, 100), 0, set()),
        (120, MEANT, 0, set()),
    ],
)
def test_an_exams_stars_need_teaching_within_the_clock(home, seconds, agreement, failures, stars):
    entry = Entry(EVENTS[0], None, TimeTaught((), seconds, agreement), None, seconds)
    entry.enter_exam(logbook := Logbook(home), Score(20, failures, 0, 0, failures / 20, 30), 30)
    assert logbook.read().record(EVENTS[0].key).stars == stars


@pytest.mark.parametrize("player", THOUGHTLESS)
@pytest.mark.parametrize("event", CUPS[0].events[:2], ids=lambda event: event.track.name)
def test_thoughtless_keys_in_a_race_do_not_agree_with_the_road(event, player):
    policy = rivals_in(CUPS[0])[0].policy
    world, lines = world_of(event.track, policy.config.vehicle), []
    keys = teacher_for(THOUGHTLESS[player]).join(world, "correct", 0)
    run = Run(world, world.at_rest(0, 0), Meter(), policy=policy.on(event.track), teacher=keys)
    run.listeners.append(lines.append)
    advance(run, ticks(60))
    assert agreement_in(world, (x for x in lines if isinstance(x, Tick))).deviations < CONVINCING


def test_waiting_behind_the_traffic_is_no_clean_exam():
    entry, exam = Entry(CUPS[1].events[0], None), Score(20, 0, 0, 0, 0.0, 30)
    scores = exam, replace(exam, passes=20), replace(exam, passes=20, bumps=5)
    assert [*map(entry.is_clean, scores)] == [False, True, False]


@given(st.lists(st.tuples(st.none() | st.floats(1, 1000), STARS), min_size=1))
def test_stars_and_the_best_time_are_never_lost_and_are_stored_whole(results):
    progress = Progress()
    for time, stars in results:
        progress = progress.with_result("event", time, stars)
    record = progress.record("event")
    assert record.stars == frozenset().union(*(stars for _, stars in results))
    assert record.race_time_s == min((time for time, _ in results if time), default=None)
    assert versioned.decode(versioned.encode(progress), Progress, 3, "", "") == progress


def test_school_opens_the_first_cup_and_four_stars_the_next_two():
    def open_cups(progress):
        return sum(not cups.lock_on(cup, progress) for cup in CUPS)

    graduated = Progress(medals=dict.fromkeys(cups.SCHOOL, "bronze"))
    three = graduated.with_result(EVENTS[0].key, 30, ALL)
    four = three.with_result(EVENTS[1].key, 30, frozenset(["podium"]))
    assert [*map(open_cups, (Progress(), graduated, three, four))] == [0, 1, 1, 3]


def test_two_copies_of_the_game_keep_each_others_stars(home):
    for logbook, event in zip([Logbook(home), Logbook(home)], EVENTS, strict=False):
        logbook.change(lambda old, event=event: old.with_result(event.key, 30, ALL))
        logbook.save()
    assert CUPS[0].stars(progress_file(home).read()) == 6


@given(st.lists(st.tuples(st.integers(0, 2), st.permutations([OWN, *"abcde"])), max_size=8))
def test_the_best_race_in_each_event_counts_and_a_trophy_unlocks_the_prize(races):
    cup, progress, best = CUPS[0], Progress(), {}
    for number, order in races:
        had_trophy = cup.name in progress.trophies
        progress = with_trophy(cup, progress.with_order(cup.events[number].key, tuple(order)))
        best[number] = min(order.index(OWN), best.get(number, 5))
        assert dict(standings(cup, progress))[OWN] == sum(POINTS[x] for x in best.values())
        has_earned = len(best) == 3 and standing(cup, progress) <= 3
        assert (cup.prize not in locks(progress)) == (had_trophy or has_earned)


def test_each_cups_rivals_are_faster_than_the_last_cups_and_seldom_fail():
    shares, failures = [], []
    for cup in CUPS:
        vehicle = rivals_in(cup)[0].policy.config.vehicle
        laps = []
        for event, rival in zip(cup.events, rivals_in(cup), strict=False):
            world, driver = rival.entered(event.track, vehicle)
            drive_laps(run := Run(world, world.at_rest(0, 0), policy_drives, policy=driver), 1)
            laps.append(run.seconds / world.lap_s)
            failures.append(run.failures)
        shares.append(fmean(laps))
    assert all(one > two for one, two in pairwise(shares)), shares
    assert sum(failures) <= 2


@pytest.mark.parametrize("event", EVENTS, ids=lambda event: event.track.name)
def test_a_tracks_corners_have_their_own_names_and_make_up_one_lap(event):
    world = world_of(event.track, VEHICLES[event.track.spec.vehicle]())
    corners = corners_of(world)
    assert len({corner.name for corner in corners}) == len(corners)
    assert sum(x.end_m - x.first_m for x in corners) == pytest.approx(world.track.length)
    assert all(x.first_m <= x.slowest_m < x.end_m for x in corners)


@pytest.mark.parametrize("cup", slow_but(CUPS, CUPS[0], CUPS[4]), ids=lambda cup: cup.name)
def test_the_five_rivals_differ_and_their_policy_laps_each_event_cleanly(cup):
    rivals = rivals_in(cup)
    assert len({rival.habit for rival in rivals}) == 5
    for event in cup.events:
        world = world_of(event.track, VEHICLES[event.track.spec.vehicle]())
        assert rivals[0].policy.config.vehicle == world.vehicle
        assert examine(rivals[0].policy, [world], 3, Stream.TEST, 0).score.failures == 0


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
