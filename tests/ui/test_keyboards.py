"""Other layouts, input methods, scripts and screens."""

import string

import numpy as np
import pygame
import pytest

from corrigo.store.learners.roster import named
from corrigo.ui import layout
from corrigo.ui.draw import lettering
from corrigo.ui.draw.theme import INK
from corrigo.ui.launch import frame

US = {letter: pygame.KSCAN_A + i for i, letter in enumerate(string.ascii_uppercase)}
COLEMAK = US | {"R": US["S"], "S": US["D"], "T": US["F"], "F": US["E"], "E": US["K"], "K": US["N"]}
COLEMAK |= {"P": US["R"], "G": US["T"], "D": US["G"], "N": US["J"], "J": US["Y"], "Y": US["O"]}
COLEMAK |= {"O": pygame.KSCAN_SEMICOLON}


def key(symbol, scancode):
    return pygame.Event(pygame.KEYDOWN, key=ord(symbol), scancode=scancode)


def test_on_colemak_r_brakes_and_the_restart_moves_to_a_letter_that_is_shown(game, monkeypatch):
    monkeypatch.setattr(layout, "places", lambda: COLEMAK)
    game.send(pygame.Event(pygame.KEYMAPCHANGED))
    game.open()
    game.choose("More", "Practise")
    course = game.course
    game.send(key("r", US["S"]))
    assert (game.course, course.run.last.action) == (course, (0, -1))
    game.press(pygame.K_TAB)
    assert "Restart | X" in game.screen()
    game.press(pygame.K_ESCAPE)
    game.send(key("x", US["X"]))
    assert game.course is not course


def test_any_letter_can_be_bound_and_its_shortcut_makes_way(game):
    game.app.to_title()
    for label in ("Settings", "Keys", "Left"):
        game.choose(label)
    game.send(key("ö", pygame.KSCAN_SEMICOLON))
    game.choose("Right")
    game.send(key("e", US["E"]))
    assert "Left | Ö | Right | E" in game.screen()
    assert game.app.controls.shortcuts.names["E"] == "X"


def test_text_input_is_on_only_in_a_text_box_which_shows_what_is_being_composed(game, monkeypatch):
    switched = []
    monkeypatch.setattr(pygame.key, "start_text_input", lambda: switched.append("on"))
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: switched.append("off"))
    game.open()
    game.choose("More", "New learner")
    game.send(pygame.Event(pygame.TEXTEDITING, text="たろう"))
    game.press(pygame.K_RETURN)
    assert ("たろう" in game.screen(), switched) == (True, ["on"])
    game.type("太郎")
    game.press(pygame.K_RETURN)
    game.choose("Rays")
    assert (named(game.app.home, "太郎").exists(), switched) == (True, ["on", "off"])


def test_a_name_may_have_combining_marks_and_is_the_same_however_they_are_encoded(home):
    for name in ("हिन्दी", "Zoe\u0308"):
        named(home, "sample-cloned").copy_to(named(home, name))
    assert [named(home, name).exists() for name in ("हिन्दी", "ZOË")] == [True, True]


def test_letters_that_the_games_font_lacks_are_drawn_as_themselves(game):
    if not lettering._system_font(frozenset("हिन्दी")):
        pytest.skip("this computer has no font for Devanagari")
    one, other = (
        pygame.surfarray.array_alpha(lettering.line(f"{name} drives", 24, False, INK.text))
        for name in ("हिन्दी", "मराठी।")
    )
    assert not np.array_equal(one, other)


@pytest.mark.parametrize("points", [(1280, 720), (2560, 1440)])
def test_on_a_screen_of_fine_pixels_the_picture_fills_it_and_a_click_hits_its_row(game, points):
    class Retina:
        size, surface = points, pygame.Surface((2 * points[0], 2 * points[1]), depth=32)

        def get_surface(self):
            return self.surface

        def flip(self):
            pass

    game.open()
    game.wait(0.5)
    frame(game.app, window := Retina(), 0)
    assert game.app.canvas.surface.get_size() == (2560, 1440)
    assert window.surface.get_at((2 * points[0] - 1, 2 * points[1] - 1))[:3] != (0, 0, 0)
    row = game.top.choices._boxes[2]
    game.click([x * points[0] / 1280 for x in row.centre])
    assert game.course.mode == "record"
