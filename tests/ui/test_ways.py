import ctypes
from pathlib import Path

import pygame
import pytest

from corrigo.learn.data.labels import read_labels
from corrigo.store.recording import Recording
from corrigo.store.settings import Settings, settings_file
from corrigo.ui.app import App
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.screens import SCREENS
from scripts.player import Player, key_event


@pytest.mark.slow
def test_drills_go_on_until_a_practice_run_is_clean(game):
    game.open("sample-cloned")
    game.choose("Drills")
    assert "This takes a few seconds" in game.screen()
    game.settle()
    game.wait(3.1)
    assert "Drill 1 of" in game.screen()
    assert "it crashed here" in game.screen()

    course, player = game.course, Player(game.course, seed=0)
    while not (course.is_clean and not course.ready):
        assert course.collector.sets_done < 12
        game.send(*player.events())
        game.settle()
        while course.mended or isinstance(game.top, BeforeAfter):
            game.press(pygame.K_RETURN) if not game.app.on_top(game.drive) else game.send()
    game.wait(1.5)
    newest = course.store.read().rounds[-1]
    assert f"Round {newest.round} of my-sample-cloned had no failure" in game.screen()
    assert newest.failures_per_lap <= 0.2


def test_a_crashed_drill_is_not_learnt_and_is_tried_again_from_earlier(game):
    game.open("sample-cloned")
    game.choose("Drills")
    game.settle()
    game.send(key_event(pygame.K_UP), key_event(pygame.K_RIGHT))
    first, start = game.course.run, game.course.run.state
    while game.course.run is first:
        game.send()
    assert (first.failures, game.course.collector.label_count) == (1, 0)
    assert "Crash!" in game.screen()
    game.wait(1.3)
    assert "Get ready" in game.screen()
    assert "Drill 1 of" in game.screen()
    assert game.course.run.state.progress < start.progress


def test_in_classic_dagger_the_keys_label_and_the_learner_keeps_control(game):
    game.open("sample-cloned")
    game.choose("Advise")
    game.settle()
    game.wait(2)
    game.press(*[pygame.K_LEFT] * 5)
    last = game.course.run.last
    assert (last.action, last.teacher, game.course.collector.label_count) == (
        last.policy,
        (1, 0),
        5,
    )
    assert "YOU ADVISE" in game.screen()


def test_on_call_the_game_slows_and_asks_for_help(game):
    game.open("sample-cloned")
    assert "On call" not in game.screen()
    game.choose("Watch")
    game.press(pygame.K_ESCAPE)
    game.choose("Another mode", "On call")
    game.settle()
    for _ in range(30 * 60):
        game.send()
        if game.course.run.cues.warned:
            break
    assert "HELP! TAKE OVER" in game.screen()
    before = game.course.run.ticks
    game.wait(1)
    assert game.course.run.ticks - before == pytest.approx(18, abs=1)


def test_a_mistake_is_rewound_or_erased_and_an_erasure_undone_even_later(game):
    game.open(track="oval")
    game.choose("Record")
    game.press(*[pygame.K_UP] * 75)
    game.press(pygame.K_BACKSPACE)
    assert (game.course.collector.label_count, game.course.run.state.clock) == (15, 15)
    counts = []
    for key in (pygame.K_e, pygame.K_u, pygame.K_e):
        game.press(key)
        counts.append(game.course.collector.label_count)
    assert counts == [0, 15, 0]

    path = game.course.store.recording_paths()[0]
    game.press(pygame.K_ESCAPE)
    game.choose("Menu")
    closed = path.read_bytes()
    game.choose("More", "History")
    game.choose("Undo its erasures")
    assert (read_labels(Recording(path)).count, path.read_bytes()) == (15, closed)
    game.choose("Erase them again")
    assert read_labels(Recording(path)).count == 0


def test_losing_focus_during_the_countdown_records_nothing(game):
    game.open("sample-cloned")
    game.choose("Correct")
    game.settle()
    game.send(pygame.Event(pygame.WINDOWFOCUSLOST))
    game.wait(5)
    assert game.course.run.ticks == 0


def test_the_reaction_test_measures_and_keeps_the_reaction_time(game, home):
    game.app.to_title()
    game.choose("Settings")
    game.choose("Teaching")
    game.choose("Reaction test")
    test = game.app.scenes[-1]
    while game.app.on_top(test):
        if side := test.shown:
            game.wait(0.4)
            game.press(pygame.K_LEFT if side == "left" else pygame.K_RIGHT)
        game.send()
    assert settings_file(home).read().reaction_ms == pytest.approx(415, abs=20)


def test_a_rebound_key_drives_and_is_remembered(game, home):
    j = pygame.Event(pygame.KEYDOWN, key=pygame.K_j, scancode=pygame.KSCAN_J)
    game.app.to_title()
    for label in ("Settings", "Keys", "Left"):
        game.choose(label)
    game.send(j)
    game.app = App(home, game.app.executor, SCREENS)
    game.open()
    game.choose("More", "Practise")
    game.send(j)
    assert game.course.run.last.action == (1, 0)


def test_damaged_settings_do_not_stop_the_game_and_are_not_overwritten(game, home):
    home.root.mkdir()
    settings_file(home).path.write_text("{ mine")
    game.app = App(home, game.app.executor, SCREENS)
    game.open()
    assert (game.app.settings, "settings.json: damaged" in game.screen()) == (Settings(), True)
    game.app.change_settings(beta=0.5)
    assert [path.read_text() for path in home.root.glob("settings-*")] == ["{ mine"]


def test_a_gamepad_plugged_in_later_gives_analog_labels_and_unplugging_pauses(game):
    maps = Path("/proc/self/maps")
    loaded = [line.split()[-1] for line in maps.read_text().splitlines()] if maps.exists() else []
    library = next((path for path in loaded if "libSDL2-2" in path), None)
    if library is None:
        pytest.skip("a virtual gamepad needs SDL's own library")
    sdl = ctypes.CDLL(library)
    sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p

    def pump():
        game.send(
            *(e for e in pygame.event.get() if "Controller" in pygame.event.event_name(e.type))
        )

    game.open(track="oval")
    index = sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)
    pump()
    stick = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
    for down in (1, 0):
        sdl.SDL_JoystickSetVirtualButton(stick, pygame.CONTROLLER_BUTTON_A, down)
        pump()
    sdl.SDL_JoystickSetVirtualAxis(stick, pygame.CONTROLLER_AXIS_TRIGGERRIGHT, 32767)
    sdl.SDL_JoystickSetVirtualAxis(stick, pygame.CONTROLLER_AXIS_LEFTX, -16384)
    pump()
    assert game.course.collector.labels.values()[-1] == pytest.approx([0.41, 1], abs=0.01)
    assert Recording(game.course.store.recording_paths()[0]).header.device == "gamepad"
    sdl.SDL_JoystickDetachVirtual(index)
    pump()
    assert "Paused" in game.screen()
