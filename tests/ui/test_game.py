import errno

import pygame
import pytest

from corrigo.learn.data.labels import read_labels
from corrigo.run.replay import check
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recorder, Recording
from corrigo.tracks.catalog import BUILT_IN
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.world.referee import Lap
from scripts.player import Player, key_event


@pytest.mark.slow
def test_the_whole_loop_works_from_key_events_alone(game, home):
    game.open(track="wild:1:8")
    game.press(pygame.K_RETURN)
    assert "Press Up to go" in game.screen()
    game.play_laps(1)
    assert "is learning to copy that lap" in game.screen()

    game.choose("Watch")
    game.wait(5)
    assert "THE LEARNER IS DRIVING" in game.screen()

    game.press(pygame.K_RETURN)
    game.settle()
    course, player, seen = game.course, Player(game.course, seed=0), set()
    while course.collector.sets_done < 2 or not course.ready:
        game.send(*player.events())
        if isinstance(game.top, BeforeAfter):
            game.wait(1)
            game.press(pygame.K_RETURN)
        elif course.run.cues.warned and course.run.ticks % 30 == 0 and len(seen) < 40:
            seen.update(game.screen().split(" | "))
        # Or how much is taught would depend on how fast this computer trains.
        game.settle()
    assert seen & {"Trouble ahead: steer!", "Too fast: slow it down!"}
    assert course.round == len(course.learner.rounds) >= 3
    assert course.learner.best.failures_per_lap < course.learner.rounds[0].failures_per_lap / 2
    shown = course.collector.label_count

    game.send(pygame.Event(pygame.QUIT))
    paths = LearnerStore(home, "rookie").recording_paths()
    assert all(check(Recording(path)).matches for path in paths)
    assert sum(read_labels(Recording(path)).count for path in paths[1:]) == shown


def test_practising_and_looking_around_leave_no_file(game, home):
    game.open()
    game.choose("More", "Practise")
    game.send(key_event(pygame.K_UP))
    game.wait(2)
    assert game.course.run.state.speed > 10
    game.send(key_event(pygame.K_UP, down=False))
    game.press(pygame.K_RETURN)
    game.wait(2)
    assert (game.course.mode, home.root.exists()) == ("record", False)


def test_who_is_driving_is_spelt_out(game):
    game.open("sample-cloned")
    game.choose("Correct")
    game.settle()
    game.wait(1.2)
    assert game.course.store.name == "my-sample-cloned"
    for key, words in ((pygame.K_LEFT, "YOU STEER"), (pygame.K_SPACE, "YOU ARE DRIVING")):
        assert "THE LEARNER IS DRIVING" in game.screen()
        game.press(key)
        assert words in game.screen()
        game.wait(1)


def test_wasd_drives_by_position_and_a_tap_shorter_than_a_frame_counts(game):
    game.open()
    game.choose("More", "Practise")
    azerty_w = {"key": pygame.K_z, "scancode": pygame.KSCAN_W}
    game.send(pygame.Event(pygame.KEYDOWN, azerty_w), pygame.Event(pygame.KEYUP, azerty_w))
    assert game.course.run.last.action == (0, 1)
    game.send()
    assert game.course.run.last.action == (0, 0)


@pytest.mark.parametrize("event", [key_event(pygame.K_p), pygame.Event(pygame.WINDOWFOCUSLOST)])
def test_pausing_or_losing_focus_stops_the_recording_until_resumed(game, event):
    game.open()
    game.choose("Record")
    game.press(pygame.K_UP, pygame.K_UP)
    game.send(event)
    game.wait(2)
    assert (game.course.run.ticks, "Paused" in game.screen()) == (2, True)
    game.press(pygame.K_ESCAPE)
    game.wait(2)
    assert game.course.run.ticks > 20


def test_restarting_keeps_what_was_driven(game, home):
    game.open()
    game.choose("Record")
    game.press(*[pygame.K_UP] * 5, pygame.K_r, *[pygame.K_UP] * 3)
    paths = LearnerStore(home, "rookie").recording_paths()
    assert [read_labels(Recording(path)).count for path in paths] == [5, 3]


def test_a_full_disk_stops_the_run_with_a_message(game, monkeypatch):
    def full(self, line):
        raise OSError(errno.ENOSPC, "No space left on device")

    game.open()
    game.choose("Record")
    game.press(pygame.K_UP)
    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "write", full)
        game.wait(1)
    assert "No space left on device" in game.screen()
    assert game.course.run.ticks == 2


def test_the_menu_makes_a_learner_and_picks_a_track(game, home):
    game.open()
    game.choose("More", "New learner")
    game.type("a/b")
    game.press(pygame.K_RETURN)
    assert "cannot be a learner's name" in game.screen()
    game.press(*[pygame.K_BACKSPACE] * 3)
    game.type("Zoë")
    game.press(pygame.K_RETURN)
    game.choose("Camera")
    game.choose("Track")
    game.type("12")
    game.press(pygame.K_RETURN)
    game.choose("Record")
    assert (game.course.store, game.course.track.name) == (LearnerStore(home, "Zoë"), "wild:12")
    assert "This is all that it sees." in game.screen()


def test_a_damaged_learner_is_explained_and_the_others_still_play(game, home):
    (home.policies / "broken").mkdir(parents=True)
    (home.policies / "broken" / "learner.json").write_text("{")
    game.open("broken")
    assert "damaged" in game.screen()
    game.press(*[pygame.K_UP] * 2, pygame.K_RIGHT)
    game.choose("Watch")
    game.wait(2)
    assert game.course.run.state.speed > 5


def test_the_rate_is_over_the_last_three_laps_and_before_the_first_it_is_the_count(game):
    game.open()
    game.choose("More", "Practise")
    referee = game.course.run.referee
    referee.lap.counts["crash"] = 2
    assert Dash.of_run(game.course).recent_rate("crash") == "2.0"
    for crashes in (9, 2, 1, 0):
        referee.finished.append(Lap())
        referee.finished[-1].counts["crash"] = crashes
    assert (
        Dash.of_run(game.course).recent_rate("crash"),
        Dash.of_run(game.course).recent_rate("fall"),
    ) == ("1.0", "0.0")


@pytest.mark.parametrize("size", [(640, 360), (1024, 600), (800, 1200), (3440, 1440)])
def test_the_hud_says_the_same_at_any_size(game, size):
    game.open("sample-corrected")
    game.choose("Watch")
    game.wait(1)
    assert game.screen(size) == game.screen()
    assert game.app.draw(size).surface.get_size() == size


def test_a_cave_brings_a_quadcopter_that_is_recorded_cloned_and_corrected(game, home):
    game.open(track="slalom")
    game.press(pygame.K_UP, pygame.K_RIGHT)
    game.choose("Record")
    game.play_laps(1)
    assert game.course.run.referee.finished[0].seconds < 60
    game.app.change_settings(whole_laps=True)
    game.choose("Correct")
    game.wait(6)
    assert "THE LEARNER IS FLYING" in game.screen()
    assert game.course.run.referee.laps > 0.04
    game.press(pygame.K_UP)
    assert "YOU SET THE THRUST" in game.screen()
    assert LearnerStore(home, "fledgling").read().config.vehicle.kind == "quad"


def test_a_key_shows_what_sways_the_learner(game):
    game.open("sample-corrected")
    game.choose("Watch")
    game.wait(5)
    before = game.app.draw((1280, 720)).pixels.copy()
    game.app.update([key_event(pygame.K_v)], 0)
    changed = (game.app.draw((1280, 720)).pixels != before).any(axis=2)
    assert changed.sum() > 500


@pytest.mark.parametrize("depth", [24, 32])
def test_a_screen_of_either_layout_gets_the_same_picture_and_is_let_go(game, depth):
    game.open("sample-corrected")
    game.choose("Watch")
    size = (1024, 600)
    expected = pygame.surfarray.array3d(game.app.draw(size).surface)
    screen = pygame.Surface(size, depth=depth)
    game.app.canvas.pixels[:] = 0
    with game.app.canvas.onto(screen):
        game.app.draw(size)
    assert not screen.get_locked()
    assert (pygame.surfarray.array3d(screen) == expected).all()


@pytest.mark.parametrize("track", BUILT_IN)
def test_every_track_is_drawn_through_a_failure(game, track):
    game.open(track=track)
    game.choose("More", "Practise")
    flies = game.course.track.spec.vehicle == "quad"
    game.send(key_event(pygame.K_DOWN if flies else pygame.K_UP))
    while not game.drive.pacer.stage.effects.failures:
        game.wait(0.3)
    falls = flies or track == "skyway"
    assert ("Fell!" if falls else "Crash!") in game.screen()


def test_a_crash_scatters_cones_and_changes_nothing_in_the_run(game):
    game.open(track="career:orchard")
    game.choose("Record")
    effects = game.drive.pacer.stage.effects
    standing = effects._cones.copy()
    game.send(key_event(pygame.K_UP))
    while not effects.wreck:
        game.send()
    game.wait(1.5)
    assert (abs(effects._cones[:, :2] - standing[:, :2]).max(axis=1) > 0.5).any()
    game.app.show()
    assert check(Recording(game.app.home.recording_paths()[0])).matches
