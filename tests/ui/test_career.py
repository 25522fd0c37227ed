import datetime
import shutil

import pygame
import pytest
from msgspec.structs import replace

import corrigo
from corrigo.career.cups import CUPS, SCHOOL, Event
from corrigo.career.drivers import set_driver
from corrigo.career.entry import Entry
from corrigo.career.lessons import LESSONS
from corrigo.career.teaching_time import teaching_on
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.data.labels import read_labels
from corrigo.names import PLAYERS
from corrigo.run.exam import alone
from corrigo.run.replay import check
from corrigo.store.home import Home
from corrigo.store.learners.garage import bin_learner
from corrigo.store.learners.roster import named
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, Record, progress_file
from corrigo.store.recording import Recording
from corrigo.ui.app import App
from corrigo.ui.scenes.career.career_map import open_career
from corrigo.ui.scenes.career.ending import Ending
from corrigo.ui.scenes.career.event import EventDirector
from corrigo.ui.scenes.career.event_map import EventMap
from corrigo.ui.scenes.career.lesson import begin_lesson
from corrigo.ui.scenes.driving.corner import CornerScene
from corrigo.ui.scenes.driving.podium import Podium
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.screens import SCREENS
from corrigo.world.physics import world_of
from scripts.player import key_event
from scripts.student import Student
from scripts.thoughtless import THOUGHTLESS
from tests.helpers import FIXTURES, advance, moving, slow_but

FIRST = CUPS[0].events[0]
SHORT = Event("oval", clock_s=6, quick_s=6)


def graduate(game, sample="sample-corrected"):
    """A driver with School's medals, without the minutes that they take."""
    app = game.app
    named(app.home, sample).copy_to(named(app.home, "Pip"))
    store = set_driver(app.logbook, "Pip")
    app.save_progress(lambda old: replace(old, medals=dict.fromkeys(SCHOOL, "gold")))
    return store


def skip_the_race(game):
    while not isinstance(game.top, Podium):
        game.press(pygame.K_RETURN)


def open_event(game, event=SHORT, leave=None):
    (director := EventDirector(game.app, event, leave or game.app.to_title)).go_on()
    game.settle()
    game.wait(1)
    return director


def on_the_map(game):
    return lambda: isinstance(game.top, EventMap) and not game.top.is_waiting


def on_the_podium(game):
    return lambda: isinstance(game.top, Podium)


@pytest.mark.slow
@pytest.mark.parametrize("player", [*PLAYERS])
def test_each_simulated_player_finishes_school_in_ten_minutes_and_wins_a_star(
    whole_game, home, player
):
    game, student = whole_game, Student(whole_game, player)
    game.app.to_title()
    student.play_until(lambda: student.has_before_it("On to the cups"))
    assert sorted(progress_file(home).read().medals) == [*SCHOOL]
    assert student.seconds < 600
    assert any("covariate shift" in screen for screen in student.seen)
    # The oval alone gets the learners of these two through the detour now and then.
    remark = "Roadworks!" if player in ("weaver", "leadfoot") else "Why does it fail?"
    assert any(remark in screen for screen in student.seen)

    # What was shown as mended is true.
    store, mended = named(home, "Pip"), student.mended[0]
    learner = store.read()
    assert mended.new_failures <= mended.old_failures / 2
    world = world_of(mended.track, learner.config.vehicle)
    for number, path, failures in (
        (mended.old_round, mended.before, [mended.failure]),
        (mended.new_round, mended.after, []),
    ):
        run = alone(load_policy(store, learner.rounds[number - 1]), world, mended.before[0])
        assert advance(run, len(path) - 1) == failures
    assert mended.after[-1].progress > mended.before[-1].progress + 10

    student.play_until(on_the_podium(game))
    assert progress_file(home).read().record(FIRST.key).stars
    assert student.idle_s < student.seconds / 4


@pytest.mark.slow
def test_a_player_who_only_holds_up_wins_no_medal(game, home):
    student = Student(game, teacher_for(THOUGHTLESS["only Up"]))
    game.app.to_title()
    student.play_until(lambda: student.has_before_it("Try again"))
    assert "Only teaching wins a medal" in game.screen()
    assert progress_file(home).read().medals == {}


@pytest.mark.parametrize("player", slow_but(THOUGHTLESS, "at random"))
def test_thoughtless_keys_win_no_star_even_with_a_clean_learner(game, home, player):
    graduate(game)
    student = Student(game, teacher_for(THOUGHTLESS[player]))
    open_event(game)
    assert "It is clean here" in game.screen()
    game.choose("Other ways", "Correct")
    student.play_until(on_the_map(game))
    game.choose("Race")
    student.play_until(lambda: isinstance(game.top, RaceScene) and game.top.race.ticks > 300)
    skip_the_race(game)
    assert progress_file(home).read().record(SHORT.key) == Record()
    assert "Only teaching wins stars" in game.screen()


def test_the_clock_survives_quitting_and_starting_over_brings_back_the_same_exam(game, home):
    store, student = graduate(game, "sample-cloned"), Student(game, "keys")
    event = Event(CUPS[2].events[0].key, clock_s=6, quick_s=6)
    first = open_event(game, event).report
    assert f"| {first.exam.failures} | failure" in game.screen()
    student.play_until(lambda: student.has_before_it("Race"))
    assert teaching_on(store, event.track).seconds == pytest.approx(6, abs=0.05)
    game.quit()
    game.app = App(home, game.app.executor, SCREENS)
    director = open_event(game, event)
    assert ("0 of 6 s" in game.screen(), "| Correct |" in game.screen()) == (True, False)
    recordings = store.recording_paths()
    game.choose("Other ways", "Start over", "Start over")
    student.play_until(on_the_map(game))
    assert ("6 of 6 s" in game.screen(), director.report.exam) == (True, first.exam)
    assert all(path.exists() for path in recordings)


def test_one_key_undoes_a_lesson(game):
    store = graduate(game)
    first = (director := open_event(game)).report
    game.choose("Other ways", "Record")
    Student(game, teacher_for(THOUGHTLESS["at random"])).play_until(on_the_map(game))
    assert director.report.entry.round.round > first.entry.round.round
    game.press(pygame.K_u)
    game.settle()
    assert (director.report.exam, teaching_on(store, SHORT.track).seconds) == (first.exam, 0)
    assert Entry.round_of(store.read()).round == first.entry.round.round


def test_stars_are_kept_before_the_race_and_teaching_for_pace_leaves_the_clock_alone(game, home):
    store, student = graduate(game), Student(game, "keys")
    director = open_event(game, event := Event("oval", clock_s=20, quick_s=20))
    game.choose("Other ways", "Record")
    student.play_until(on_the_map(game))
    assert progress_file(home).read().record(event.key).stars == {"clean", "quick-study"}

    spent_s, loss = Entry.of(event, store).spent_s, director.losses()[0]
    assert str(loss) in game.screen()
    game.choose(loss.corner.name.capitalize())
    watch = next(x for x in game.app.scenes if isinstance(x, CornerScene)).watch
    student.play_until(on_the_map(game))
    own_s = loss.corner.seconds_of(watch.own)
    for i, path in enumerate(store.recording_paths()[-len(watch.times_s) :]):
        time_s, earlier = watch.times_s[i], [own_s, *filter(None, watch.times_s[:i])]
        assert bool(read_labels(Recording(path)).count) == bool(time_s and time_s < min(earlier))
    assert (len(watch.times_s), Entry.of(event, store).spent_s) == (3, pytest.approx(spent_s))


def test_what_the_co_driver_does_is_recorded_replays_and_is_learnt_for_the_next_race(game):
    store = graduate(game)
    director = open_event(game)
    game.choose("Race", "Go")
    race, rounds = game.top.race, len(store.read().rounds)
    assert race.place == director.report.grid_place
    game.wait(4)
    game.send(key_event(pygame.K_UP))
    game.wait(2)
    game.send(key_event(pygame.K_UP, down=False))
    game.wait(1)
    ticks = race.ticks
    game.press(pygame.K_f)
    game.wait(1)
    assert race.ticks - ticks > 80
    skip_the_race(game)
    assert all(f"{racer.time_s:.2f} s" in game.screen() for racer in race.racers)
    game.settle()
    recording = Recording(store.recording_paths()[-1])
    assert (recording.header.mode, recording.header.traffic) == ("race", 5)
    assert check(Recording(recording.path)).matches
    assert read_labels(recording).count > 30
    game.choose("Race again")
    assert isinstance(game.top, RaceScene)
    assert (
        game.top.race.own.starter.policy.onnx
        == load_policy(store, store.read().rounds[rounds]).onnx
    )


def test_driving_the_wrong_way_brings_a_warning(game):
    game.open(track="oval")
    game.choose("More", "Practise")
    game.send(key_event(pygame.K_UP))
    game.wait(1)
    assert "Wrong way" not in game.screen()
    game.course.run.state = moving(game.course.run.world, 20, 6, turned=3.14)
    game.wait(0.5)
    assert "Wrong way" in game.screen()


@pytest.mark.slow
def test_a_star_in_the_last_event_brings_the_ending_and_then_the_wild(game, home):
    graduate(game)
    won = Record(frozenset(("clean", "podium")), 40.0)
    records = {event.key: won for cup in CUPS for event in cup.events}
    game.app.save_progress(lambda old: replace(old, records=records))
    game.app.first_time("co-driver")
    open_event(game, leave=lambda: open_career(game.app))
    game.choose("Race")
    skip_the_race(game)
    game.choose("Go on")
    assert isinstance(game.top, Ending)
    game.wait(4)
    assert "Champion" in game.screen()
    game.choose("Into the wild")
    assert game.top.choices.row.label == "wild:1001:1"


def test_the_daily_gives_a_line_and_a_pack_whose_ghost_a_friend_races(
    game, home, tmp_path, monkeypatch
):
    copied, student = [], Student(game, "keys")
    monkeypatch.setattr(pygame.scrap, "put_text", copied.append)
    game.app.today = lambda: datetime.date(2027, 3, 4)
    game.app.to_title()
    game.choose("Daily")
    student.play_until(lambda: on_the_map(game)() and "Copy the result" in game.screen((640, 360)))
    store = named(home, "rookie-2027-03-04")
    assert 30 <= store.read().teacher_seconds <= 90.1
    game.choose("Copy the result", "Save a pack")
    newest = f"{store.name}@{store.read().newest.round}"
    race_time_s = corrigo.examine(newest, home=home.root).race_time_s
    assert copied[0].startswith(f"Corrigo Daily 2027-03-04: race time {race_time_s:.2f} s")

    game.app = App(Home(tmp_path / "friend"), game.app.executor, SCREENS)
    game.app.to_title()
    game.send(pygame.Event(pygame.DROPFILE, file=str(next(home.exports.glob("*.corrigo")))))
    game.choose("Race its ghost")
    game.wait(8)
    ghost, friend = game.top.race.racers
    assert (ghost.run.world.track.name, friend.name) == ("wild:20270304:4", "You")
    assert ghost.run.state.progress > 20


@pytest.mark.slow
def test_the_twins_get_the_same_time_and_the_flying_lesson_makes_a_flyer(game, home):
    graduate(game, "sample-cloned")
    student = Student(game, "keys")
    for number in (5, 7):
        begin_lesson(game.app, LESSONS[number], game.app.to_title)
        student.play_until(lambda: student.has_before_it("On to the cups"))
    twins = (named(home, f"Pip-{x}-twin").read().rounds[-1] for x in ("shown", "labelled"))
    shown, labelled = (round_.teacher_seconds for round_ in twins)
    assert abs(shown - labelled) < 0.2
    progress = progress_file(home).read()
    assert ({5, 7} <= progress.medals.keys(), progress.learners[QUAD_SLOT]) == (True, "Pip-air")


def test_a_lesson_goes_on_after_quitting_and_a_lost_driver_is_named_anew(game, home):
    def come_back():
        game.send(pygame.Event(pygame.QUIT))
        game.settle()
        game.app = App(home, game.app.executor, SCREENS)
        game.app.to_title()
        game.choose("Career")

    student = Student(game, "keys")
    game.app.to_title()
    game.choose("Career")
    game.type("Zoë")
    game.press(pygame.K_RETURN, pygame.K_RIGHT, pygame.K_RETURN)
    assert (named(home, "Zoë").read().paint, "locked" in game.screen()) == ("red", True)
    student.play_until(lambda: progress_file(home).read().steps.get(1) == 2)
    come_back()
    student.play_until(lambda: hasattr(game.top, "course"))
    assert game.course.mode == "watch"
    game.settle()
    bin_learner(named(home, "Zoë"))
    come_back()
    assert "Name your learner" in game.screen()


def test_a_tap_that_is_left_over_cannot_dismiss_the_next_instructions(game):
    set_driver(game.app.logbook, "Pip")
    begin_lesson(game.app, LESSONS[1], game.app.to_title)
    game.send()
    game.choose("Go")
    game.send(key_event(pygame.K_UP))
    while "will copy this lap" not in game.screen((640, 360)):
        game.wait(2)
    game.press(*[pygame.K_LEFT, pygame.K_UP] * 30)
    assert (game.course.run.ticks, "will copy this lap" in game.screen()) == (0, True)


def test_the_last_releases_medals_and_learner_carry_over(game, home):
    home.root.mkdir()
    shutil.copy(FIXTURES / "format-2" / "progress.json", home.root)
    named(home, "sample-cloned").copy_to(named(home, "mix"))
    game.app.to_title()
    game.choose("Career")
    assert game.top.choices.row.label == "Correct it"
    assert all(words in game.screen() for words in ("mix", "gold", "bronze", "2 of 5 medals"))
    game.press(pygame.K_RETURN)
    progress = progress_file(home).read()
    assert (progress.medals, progress.learners[CAR_SLOT]) == ({1: "gold", 2: "bronze"}, "mix")
    assert progress.last.track.name == "kite"


def test_the_workshop_opens_where_the_last_run_was(game):
    game.open("sample-corrected", "oval")
    game.choose("Watch")
    game.wait(0.2)
    game.app.to_title()
    game.choose("Workshop")
    game.press(pygame.K_RETURN)
    course = game.course
    assert (course.mode, course.store.name, course.track.name) == (
        "watch",
        "sample-corrected",
        "oval",
    )
