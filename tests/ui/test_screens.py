import numpy as np
import pygame
import pytest

from corrigo.learn.data.labels import read_labels
from corrigo.learn.setup import Setup
from corrigo.run.replay import check
from corrigo.store.learners.roster import find_round, named, stores
from corrigo.store.progress import progress_file
from corrigo.store.recording import Recording
from corrigo.ui.scenes.driving.podium import Podium
from corrigo.ui.scenes.title import Title
from corrigo.ui.sound import EngineTone, Sound, effect
from scripts.player import key_event
from tests.helpers import moving

A, B, DOWN = (
    pygame.CONTROLLER_BUTTON_A,
    pygame.CONTROLLER_BUTTON_B,
    pygame.CONTROLLER_BUTTON_DPAD_DOWN,
)


@pytest.fixture
def mine(game, home):
    named(home, "sample-cloned").copy_to(store := named(home, "mine"))
    game.app.to_title()
    return store


def replay(game):
    game.choose("Garage")
    game.press(pygame.K_RIGHT)
    game.choose("sample")
    game.choose("Replay")


def test_the_garage_renames_copies_deletes_and_restores(game, home, mine):
    def names():
        return [store.name for store in stores(home)]

    for label in ("Garage", "mine", "Change", "Rename"):
        game.choose(label)
    game.type("ada")
    game.press(pygame.K_RETURN)
    game.choose("ada")
    game.choose("Change", "Copy")
    game.press(pygame.K_RETURN)
    assert names() == ["ada", "ada-2"]
    game.choose("ada")
    game.choose("Compare")
    assert game.screen().count("a car that sees by rays") == 2
    game.choose("ada")
    game.choose("Change", "Delete")
    assert names() == ["ada-2"]
    game.press(pygame.K_LEFT)
    game.choose("ada")
    game.choose("Restore")
    assert names() == ["ada", "ada-2"]


def test_a_packed_learner_dropped_on_the_window_is_opened(game, home, mine):
    for label in ("Garage", "mine", "Pack"):
        game.choose(label)
    game.send(pygame.Event(pygame.DROPFILE, file=str(home.exports / "mine.corrigo")))
    assert named(home, "mine-2").read() == mine.read()


def test_the_viewer_steps_erases_and_brings_back(game, mine):
    path = mine.recording_paths()[0]
    before = read_labels(Recording(path)).count
    replay(game)
    game.press(pygame.K_RIGHT, pygame.K_RETURN, pygame.K_e, *[pygame.K_RIGHT] * 9, pygame.K_e)
    assert read_labels(Recording(path)).count == before - 10
    assert "erased from training" in game.screen()
    game.press(pygame.K_e)
    assert read_labels(Recording(path)).count == before


def test_taking_over_in_the_viewer_records_on_from_that_moment(game, mine):
    replay(game)
    game.press(pygame.K_RETURN)
    game.screen()
    game.click((640, 74))
    viewer = game.top
    assert viewer.at == pytest.approx(len(viewer.timeline.ticks) / 2, abs=2)
    game.press(pygame.K_t, pygame.K_UP, pygame.K_UP)
    new = mine.recording_paths()[1]
    assert next(Recording(new).ticks()).state == viewer.timeline.ticks[viewer.at].state
    assert check(Recording(new)).matches


def test_the_viewer_films_a_marked_stretch(game, home, mine):
    replay(game)
    game.press(pygame.K_RETURN, pygame.K_e, *[pygame.K_RIGHT] * 5, pygame.K_v)
    game.choose("GIF")
    while not game.top.covers:
        game.send()
    assert (home.exports / "sample.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.slow
def test_a_workshop_race_has_six_on_the_grid_and_keeps_a_personal_best(game, home):
    game.open("sample-corrected", "oval")
    game.choose("Race")
    game.wait(4)
    race = game.top.race
    assert all(racer.name in game.screen() for racer in race.racers)
    assert [racer.name for racer in race.racers][4:] == ["sample-corrected", "You"]
    game.send(key_event(pygame.K_UP))
    while not isinstance(game.top, Podium):
        game.send()
    assert "6th place" in game.screen()
    assert f"{race.own.time_s:.2f} s" in game.screen()
    lap_s = progress_file(home).read().record("you on oval").race_time_s
    assert lap_s * race.laps == pytest.approx(race.own.time_s)


def test_a_replay_never_says_that_you_are_driving(game, mine):
    replay(game)
    assert "REPLAY OF KEYS (SIMULATED PLAYER)" in game.screen()


def test_earlier_rounds_drive_beside_the_learner_and_the_shift_can_be_shown(game):
    store, fifth = find_round(game.app.home, "sample-corrected@5")
    game.app.play(Setup(store, store.read().config, store.tracks()[0], pinned=fifth), "watch")
    game.press(pygame.K_g)
    game.wait(0.3)
    assert sorted(game.drive._overlays.ghosts.runs) == [1, 3, 4]
    assert game.screen().count("| round ") <= 1, "the ghosts' names must not pile up"
    game.press(pygame.K_g, pygame.K_o)
    game.settle()
    assert not game.drive._overlays.ghosts.runs
    assert "Where it drove, off your line" in game.screen()


def test_a_mouse_alone_starts_a_lesson_drives_and_leaves(game):
    game.app.to_title()
    game.screen()
    game.click((200, 358))
    for _ in ("name", "paint", "lesson", "briefing"):
        game.wait(1)
        game.screen()
        game.click(next(box.centre for box, key in game.app.canvas.hotspots if key == "Enter"))
    game.send(
        pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(640, 400), button=1),
        pygame.Event(pygame.MOUSEMOTION, pos=(585, 300)),
    )
    assert game.course.run.last.action == (0.5, 1)
    game.screen()
    game.click(next(box.centre for box, key in game.app.canvas.hotspots if key == "Esc"))
    assert "Paused" in game.screen()
    game.click((0, 0), pygame.BUTTON_RIGHT)
    assert "Paused" not in game.screen()


def test_a_gamepad_alone_spells_a_name(game, home, mine):
    game.pad(
        *[DOWN] * 3, A, A, *[DOWN] * 5, A, A, DOWN, DOWN, pygame.CONTROLLER_BUTTON_DPAD_RIGHT, A
    )
    assert [store.name for store in stores(home)] == ["ba"]
    game.pad(B)
    assert isinstance(game.top, Title)


@pytest.mark.parametrize("setting", ["shake", "flashes"])
def test_shake_and_flashes_can_each_be_turned_off(game, setting):
    game.open()
    game.choose("More", "Practise")
    game.send(key_event(pygame.K_UP))
    while not game.course.run.failures:
        game.send()
    pictures = []
    for on in (True, False):
        game.app.change_settings(**{setting: on})
        pictures.append(game.app.draw((1280, 720)).pixels.copy())
    assert (pictures[0] != pictures[1]).any(axis=2).sum() > 10_000


def test_the_engine_rises_with_speed_and_never_clicks(oval):
    hum, pitches = EngineTone(), []
    for speed in (1, 8):
        wave = np.concatenate([hum.piece(oval.vehicle, moving(oval, 0, speed)) for _ in range(20)])
        pitches.append(np.abs(np.fft.rfft(wave)).argmax())
        assert np.abs(np.diff(wave)).max() < 0.03
    assert pitches[1] > 1.5 * pitches[0]
    assert 0.5 < np.abs(effect("crash")).max() <= 1


def test_without_a_sound_device_the_game_is_silent(monkeypatch, oval):
    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    sound = Sound()
    sound.volume = 1
    sound.play("crash")
    sound.run_engine(oval.vehicle, oval.at_rest(0, 0))
    assert pygame.mixer.get_init() is None


def test_a_reaction_time_set_during_a_run_applies_from_there_on(game, mine):
    game.app.change_settings(whole_laps=True)
    game.open("mine")
    game.choose("Advise")
    game.wait(4)
    reached = game.course.run.state
    game.app.change_settings(reaction_ms=400)
    game.wait(4)
    *_, old, new = map(Recording, mine.recording_paths())
    assert (old.header.reaction_ms, new.header.reaction_ms) == (250, 400)
    assert next(new.ticks()).state == reached


def test_full_screen_lets_go_of_no_key(game):
    game.open()
    game.choose("More", "Practise")
    game.send(key_event(pygame.K_UP))
    game.press(pygame.K_F11, pygame.K_F11)
    assert game.course.run.last.teacher == (0, 1)


def test_the_volume_stops_at_silence(game):
    game.app.to_title()
    game.choose("Settings")
    game.press(*[pygame.K_LEFT] * 12)
    assert game.app.settings.volume == 0


def test_a_prompt_takes_what_is_pasted(game, home, monkeypatch):
    monkeypatch.setattr(pygame.scrap, "get_text", lambda: "ada\n")
    game.open()
    game.choose("More", "New learner")
    game.send(pygame.Event(pygame.KEYDOWN, key=pygame.K_v, scancode=0, mod=pygame.KMOD_LCTRL))
    game.press(pygame.K_RETURN, pygame.K_RETURN)
    assert [store.name for store in stores(home)] == ["ada"]
