import random

import pygame
import pytest
from msgspec.structs import replace

from corrigo.career.corner_practice import Stopwatch
from corrigo.career.corners import corners_of
from corrigo.career.cups import SCHOOL, Event
from corrigo.career.drivers import set_driver
from corrigo.career.lessons import LESSONS
from corrigo.drivers.policy import load_policy
from corrigo.learn.analysis.mended import Mended
from corrigo.run.replay import check
from corrigo.store.learners.garage import bin_of
from corrigo.store.learners.roster import named, stores
from corrigo.store.progress import progress_file
from corrigo.store.recording import Recording
from corrigo.store.settings import settings_file
from corrigo.tracks.catalog import load_track
from corrigo.tracks.spec import read_spec
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.career.ending import Ending
from corrigo.ui.scenes.career.event import EventDirector
from corrigo.ui.scenes.career.lesson import begin_lesson
from corrigo.ui.scenes.driving.corner import CornerScene
from corrigo.ui.scenes.driving.exits import DriveTask
from corrigo.ui.scenes.driving.podium import Podium
from corrigo.ui.scenes.library.garage import Garage
from corrigo.ui.scenes.library.viewer import Viewer
from corrigo.world.physics import world_of
from corrigo.world.vehicles.car import Car
from scripts.player import key_event
from tests.helpers import SAMPLE, slow_but

KEYS = [
    *[pygame.K_UP, pygame.K_DOWN, pygame.K_DOWN, pygame.K_RETURN, pygame.K_RETURN] * 3,
    *[pygame.K_LEFT, pygame.K_RIGHT, pygame.K_ESCAPE] * 2,
    *[
        pygame.K_SPACE,
        pygame.K_BACKSPACE,
        pygame.K_TAB,
        pygame.K_F11,
        *map(ord, "begknoprtuvyz2345"),
    ],
]
SIZES = [(1024, 600), (1280, 720), (700, 900), (1, 1)]
WAYS_IN = {
    "title": [],
    "naming": ["Career"],
    "career": ["Career"],
    "daily": ["Daily"],
    "settings": ["Settings", "Teaching"],
    "garage": ["Garage", "mine"],
    "paint": ["Garage", "mine", "Change", "Paint"],
    "shift": ["Garage", "mine", "Where it drives"],
    "history": ["Garage", "mine", "Change", "History"],
    "workshop": ["Workshop"],
    "tracks": ["Tracks"],
    "editor": ["Tracks", "New road"],
    "cave editor": ["Tracks", "storm"],
    **{m: ["Workshop", m] for m in ("Record", "Drills", "Correct", "Advise", "Race")},
    "On call": ["Workshop", "More", "On call"],
    **{way: [] for way in ("viewer", "lesson", "exam", "event", "cup race", "podium", "ending")},
    **{way: [] for way in ("before and after", "corner")},
}


def go_to(game, way):
    app, home = game.app, game.app.home
    if way != "naming":
        set_driver(app.logbook, "mine")
        app.save_progress(lambda old: replace(old, medals=dict.fromkeys(SCHOOL, "gold")))
    app.to_title()
    game.choose(*WAYS_IN[way])
    if way == "viewer":
        app.push(Viewer(app, home.recordings / SAMPLE.name, app.pop))
    elif way == "lesson":
        begin_lesson(app, LESSONS[3], app.to_title)
    elif way == "ending":
        app.show(Ending(app, app.to_title))
    elif way == "before and after":
        world, learner = world_of(load_track("oval"), Car()), named(home, "mine").read()
        states = [world.at_rest(metres, 0) for metres in range(30)]
        mended = Mended(world.track, "crash", 1, 2, states, states, 25, 2)
        app.push(BeforeAfter(app, mended, learner, app.pop))
    elif way in ("exam", "event", "cup race", "podium", "corner"):
        (director := EventDirector(app, Event("oval"), app.to_title)).go_on()
        if way != "exam":
            game.settle()
            game.wait(1)
        if way == "corner":
            report = director.report
            watch = Stopwatch(corners_of(report.world)[0], report.lap, report.gold)
            task = DriveTask(report.entry.corner(watch), director.go_on, None, director.go_on)
            app.show(CornerScene(app, task, watch))
        if way in ("cup race", "podium"):
            game.choose("Race", "Go")
        while way == "podium" and not isinstance(game.top, Podium):
            game.press(pygame.K_RETURN)
    if way in ("shift", "Drills", "Correct", "Advise", "On call"):
        game.settle()


def random_event(rng, size):
    point = rng.uniform(0, size[0]), rng.choice([rng.uniform(0, size[1]), size[1] - 25])
    button = rng.choice([1, 1, 1, 1, 2, 3])
    return rng.choices(
        [
            key_event(rng.choice(KEYS)),
            key_event(rng.choice(KEYS), down=False),
            pygame.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=button),
            pygame.Event(pygame.MOUSEBUTTONUP, pos=point, button=button),
            pygame.Event(pygame.MOUSEMOTION, pos=point),
            pygame.Event(pygame.MOUSEWHEEL, y=rng.randint(-1, 1)),
            pygame.Event(pygame.TEXTINPUT, text=rng.choice(["a", "é", "/", "..", "7", " ", "{"])),
            pygame.Event(pygame.CONTROLLERBUTTONDOWN, button=rng.randrange(15)),
            pygame.Event(pygame.CONTROLLERAXISMOTION, axis=rng.randrange(6), value=20_000),
            pygame.Event(rng.choice([pygame.WINDOWFOCUSLOST, pygame.WINDOWFOCUSGAINED])),
        ],
        [40, 8, 12, 8, 8, 3, 4, 4, 2, 2],
    )[0]


SLOW = "Drills", "Advise", "On call", "shift", "event", "podium", "Correct", "corner", "lesson"


@pytest.mark.parametrize("way", slow_but(WAYS_IN, *WAYS_IN.keys() - SLOW))
def test_random_input_raises_nothing_and_damages_no_file(game, home, way):
    named(home, "sample-cloned").copy_to(named(home, "mine"))
    app, rng, size = game.app, random.Random(way), SIZES[0]
    go_to(game, way)
    for step in range(250):
        app.update([random_event(rng, size)], rng.choice([0.016, 0.1]))
        if not app.scenes:
            app.show(Garage(app))
        if step % 8 == 0:
            size = rng.choice(SIZES) if step % 96 == 0 else size
            app.draw(size)
    game.quit()

    settings_file(home).read()
    progress_file(home).read()
    assert all(map(read_spec, home.tracks.rglob("*.toml")))
    for place in (home, bin_of(home)):
        assert all(check(Recording(path)).matches for path in place.recording_paths())
        for store in stores(place):
            assert all(load_policy(store, round_) for round_ in store.read().rounds)
    # Only the trainer, which is killed, may leave a draft behind.
    assert all(home.policies in path.parents for path in home.root.rglob("*.part*"))
