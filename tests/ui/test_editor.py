import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.store.tracks import keep_track
from corrigo.tracks.catalog import Catalog, load_track
from corrigo.tracks.draft import Draft
from corrigo.tracks.spec import as_toml, read_spec
from scripts.player import key_event


@pytest.fixture
def editor(game):
    game.app.to_title()
    game.choose("Tracks")
    game.choose("New road")
    game.screen()
    return game.top


def drag(game, *places):
    first, *rest = (tuple(game.top.view(place)) for place in places)
    game.send(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=first, button=1))
    for point in rest:
        game.send(pygame.Event(pygame.MOUSEMOTION, pos=point))
    game.send(pygame.Event(pygame.MOUSEBUTTONUP, pos=first, button=1))


def test_a_track_is_shaped_painted_driven_and_saved(game, home, editor):
    drag(game, (90, 0), (110, 5))
    for key, places in {
        pygame.K_2: [(0, 55), (0, 62)],
        pygame.K_3: [(-94, 0), (-94, -6)],
        pygame.K_4: [(30, -52), (36, -51)],
        pygame.K_5: [(-30, -55)],
    }.items():
        game.press(key)
        drag(game, *places)
    game.press(pygame.K_TAB, pygame.K_RIGHT, pygame.K_ESCAPE, pygame.K_t, pygame.K_UP)
    assert (game.course.track.spec, game.course.run.ticks) == (editor.draft.spec, 1)
    game.press(pygame.K_ESCAPE)
    game.choose("Leave")
    game.press(pygame.K_k, pygame.K_RETURN)

    spec = Catalog(home.tracks).find("My Track").track.spec
    assert (spec.points[2], spec.points[4][2], spec.gust_mps) == ((110, 5, 10), 14, 1)
    assert ([edge.side for edge in spec.open_edges], len(spec.ice)) == (["right"], 1)
    assert (len(spec.obstacles), list(home.drafts.glob("*.toml"))) == (1, [])


def test_a_quick_drag_of_the_ice_tool_leaves_one_patch(game, editor):
    game.press(pygame.K_4)
    drag(game, (-40, 52), (0, 55), (40, 52))
    assert len(editor.draft.spec.ice) == 1


def test_a_flaw_is_shown_stops_saving_and_is_undone(game, editor):
    first = editor.draft.spec
    drag(game, (0, 55), (0, -50))
    assert "Not drivable" in game.screen()
    game.press(pygame.K_k)
    assert "Mend it first" in game.screen()
    game.press(pygame.K_u)
    assert (editor.draft.spec, "Drivable" in game.screen()) == (first, True)


def test_the_keyboard_alone_moves_a_point_and_quitting_keeps_a_draft(game, home, editor):
    game.press(pygame.K_RETURN)
    game.send(key_event(pygame.K_DOWN))
    game.wait(0.2)
    game.send(pygame.Event(pygame.QUIT))
    (draft,) = home.drafts.glob("*.toml")
    assert read_spec(draft).points[0][1] < -57


def test_a_track_file_dropped_on_the_window_is_ready_to_drive(game, tmp_path):
    (path := tmp_path / "square.csv").write_text("0,0,1,1\n30,0,1,1\n30,30,1,1\n0,30,1,1")
    game.app.to_title()
    game.send(pygame.Event(pygame.DROPFILE, file=str(path)))
    assert "Imported at 6.25 times the scale of its file." in game.screen()


@given(st.sampled_from(["glacier", "slalom", "skyway", "storm"]), st.floats(0.05, 0.95))
def test_adding_a_point_on_the_line_moves_no_hazard_and_the_file_keeps_it_all(
    tmp_path_factory, name, at
):
    track, draft = load_track(name), Draft(load_track(name).spec)
    draft.add_point(np.array(track.place(at * track.length)[:2]))
    assert abs(draft.track.grip.sum() - track.grip.sum()) < 3
    for new, old in zip(draft.spec.obstacles, track.spec.obstacles, strict=True):
        assert new.at_m == pytest.approx(old.at_m, abs=1.5)
    (path := tmp_path_factory.mktemp("draft") / "a.toml").write_bytes(as_toml(draft.spec))
    assert read_spec(path) == draft.spec


def test_a_name_that_is_taken_is_replaced_only_when_asked(game, home, editor):
    path = keep_track(home, load_track("oval").spec, "my track")
    before = path.read_bytes()
    game.press(pygame.K_k, pygame.K_RETURN)
    assert path.read_bytes() == before
    game.choose("Replace it")
    assert read_spec(path) == editor.draft.spec


def test_ctrl_z_undoes_and_ctrl_s_saves(game):
    game.app.to_title()
    game.choose("Tracks", "New road")
    editor, first = game.top, game.top.draft.spec
    game.screen()
    game.click((640, 300))
    assert editor.draft.spec != first
    for key, scancode in ((pygame.K_z, pygame.KSCAN_Z), (pygame.K_s, pygame.KSCAN_S)):
        game.send(pygame.Event(pygame.KEYDOWN, key=key, scancode=scancode, mod=pygame.KMOD_LCTRL))
    assert (editor.draft.spec, "Save the track" in game.screen()) == (first, True)
