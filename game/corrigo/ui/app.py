"""The window and its frame: events in, the top scene updated, the scenes in sight drawn."""

import datetime
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pygame

from corrigo.errors import UserError, describe
from corrigo.learn.config import Limits
from corrigo.learn.executors import Background, Job
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.methods.base import Method
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.store.home import Home
from corrigo.store.learners.roster import teachable
from corrigo.store.progress import Logbook, Progress, progress_file
from corrigo.store.settings import Settings, settings_file
from corrigo.ui.controls import Controls, Person, pressed
from corrigo.ui.draw.canvas import LAYOUT, MIN_SIZE, Box, Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.gamepad import NAMES, Gamepads
from corrigo.ui.mouse import Mouse
from corrigo.ui.sound import Sound

TOAST_S = 4.0
ERROR_S = 10.0
FADE_S = 0.22


class Scene:
    """A screen, or a card over one. Only the top scene gets events and time."""

    covers = True
    """False for a card, which is drawn over the screen beneath it."""
    takes_text = False
    """Text input is off elsewhere, because an input method would swallow the letter keys."""

    def handle(self, event: pygame.Event) -> None: ...

    def update(self, dt: float) -> None: ...

    def idle(self, dt: float) -> None:
        """Time passes while a card lies over this screen."""

    def draw(self, canvas: Canvas) -> None: ...

    def hear(self, job: Job) -> None:
        """One of the trainer's jobs has ended."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Screens:
    """Factories for the screens that lead to each other, which avoids circular imports."""

    title: Callable[[App], Scene]
    run: Callable[[App, Setup, str | None], Scene]
    """Makes the screen of a mode, or the workshop's menu if the mode is None."""
    open_file: Callable[[App, Path], None]


class App:
    def __init__(
        self, home: Home, executor: Background, screens: Screens, seed: int | None = None
    ) -> None:
        self.home, self.executor, self.screens = home, executor, screens
        self.controls, self.sound = Controls(), Sound()
        self.scenes: list[Scene] = []
        self.canvas = Canvas(LAYOUT)
        self._seed = secrets.randbits(31) if seed is None else seed
        self._toast, self._toast_colour, self._toast_left_s = "", INK.text, 0.0
        self._fade_left_s, self.focused, self._typing = 0.0, True, False
        self._gamepads, self._mouse = Gamepads(self.controls), Mouse(self.controls)
        self.settings = Settings()
        with self.reporting():
            self.settings = settings_file(home).read()
        self.controls.bind(self.settings.keys)
        self.takes_files = executor.trains
        self.logbook, self.today = Logbook(home), datetime.date.today
        with self.reporting():
            progress_file(home).read()

    def change_settings(self, **changes: Any) -> None:
        self.settings = msgspec.structs.replace(self.settings, **changes)
        if "keys" in changes:
            self.controls.bind(self.settings.keys)
        settings_file(self.home).change(lambda old: msgspec.structs.replace(old, **changes))

    def save_progress(self, how: Callable[[Progress], Progress] | None = None) -> None:
        """Save the progress, with this change. If that fails, the game says so and goes on."""
        if how:
            self.logbook.change(how)
        with self.reporting():
            self.logbook.save()

    def first_time(self, idea: str) -> bool:
        """Whether the player has yet to be told of this idea. It then counts as told."""
        if new := idea not in self.logbook.read().told:
            self.save_progress(lambda old: msgspec.structs.replace(old, told=old.told | {idea}))
        return new

    def play(self, setup: Setup, mode: str | None) -> None:
        """Show a run in this mode, or the workshop for None. On an error, this scene stays."""
        if setup.guest and mode is None:
            self.show()
            return
        method = play_mode(mode)[1] if mode else None
        teaches = method and (method.labels or method.trains_alone)
        own = teachable(self.home, setup.store) if teaches else setup.store
        self.show(self.screens.run(self, replace(setup, store=own), mode))
        if own != setup.store:
            self.toast(f"The sample stays as it is. You are teaching its copy, {own.name}.")

    def to_title(self) -> None:
        """Show the title screen. A window without a trainer serves one run, so it closes."""
        if self.executor.trains:
            self.show(self.screens.title(self))
        else:
            self.show()

    def course(
        self, mode: str, setup: Setup, limits: Limits, method: Method | None = None
    ) -> InteractiveTeaching:
        """A course in which the person is the teacher, by this method or else the mode's own."""
        method = method or setup.method_of(mode).from_settings(self.settings)
        if not method.labels and setup.asked.seed is None:
            # Nothing is learnt from this run, so it may as well have new gusts and boulders.
            setup = replace(setup, asked=replace(setup.asked, seed=self.next_seed()))
        return InteractiveTeaching(setup, method, self.person(), self.executor, limits)

    def person(self) -> Person:
        return Person(self.controls, label_delay_ms=self.settings.reaction_ms)

    def next_seed(self) -> int:
        self._seed += 1
        return self._seed

    def show(self, *scenes: Scene) -> None:
        """Close what is open and show these instead. With none, the game ends."""
        closing, self.scenes = self.scenes, list(scenes)
        if closing:
            self.clear_toast()
        self.fade_in()
        self.controls.forget_taps()
        for scene in closing:
            with self.reporting():
                scene.close()

    def fade_in(self) -> None:
        self._fade_left_s = FADE_S

    def push(self, scene: Scene) -> None:
        self.scenes.append(scene)
        if self._toast_colour != INK.danger or self._toast_left_s <= TOAST_S:
            self.clear_toast()
        self._fade_left_s = FADE_S if scene.covers else 0.0

    def pop(self) -> None:
        scene = self.scenes.pop()
        self._fade_left_s = FADE_S if scene.covers else 0.0
        self.controls.forget_taps()
        scene.close()

    def on_top(self, scene: Scene) -> bool:
        return self.scenes[-1:] == [scene]

    def toast(self, text: str, colour: Colour = INK.text, seconds: float = TOAST_S) -> None:
        self._toast, self._toast_colour, self._toast_left_s = text, colour, seconds

    def clear_toast(self) -> None:
        self._toast_left_s = 0.0

    def complain(self, text: str) -> None:
        self.toast(text, INK.danger, ERROR_S)

    def update(self, events: Iterable[pygame.Event], dt: float) -> None:
        for raw in (self.controls.shortcuts.translate(event) for event in events):
            for event in self._mouse.translate(self._gamepads.translate(raw), self.canvas):
                with self.reporting():
                    self._handle(event)
        for job in self.executor.poll():
            if job.error:
                self.complain(job.error)
            for hear in filter(None, [job.then, *(scene.hear for scene in self.scenes)]):
                with self.reporting():
                    hear(job)
        self._toast_left_s -= dt
        self._fade_left_s -= dt
        self.sound.volume = self.settings.volume
        for scene in self._in_sight():
            with self.reporting():
                if scene in self.scenes:
                    (scene.update if self.on_top(scene) else scene.idle)(dt)
        if self._typing != (typing := any(scene.takes_text for scene in self.scenes[-1:])):
            self._typing = typing
            pygame.key.start_text_input() if typing else pygame.key.stop_text_input()

    def canvas_of(self, size: tuple[int, int]) -> Canvas:
        size = max(size[0], MIN_SIZE[0]), max(size[1], MIN_SIZE[1])
        if size != self.canvas.surface.get_size():
            self.canvas = Canvas(size)
        return self.canvas

    def draw(self, size: tuple[int, int]) -> Canvas:
        canvas = self.canvas_of(size)
        canvas.key_names = self._key_names()
        canvas.shakes, canvas.flashes = self.settings.shake, self.settings.flashes
        for scene in self._in_sight():
            canvas.hotspots.clear()
            scene.draw(canvas)
        if self._fade_left_s > 0:
            canvas.dim(self._fade_left_s / FADE_S)
        if self._toast_left_s > 0:
            # In the corner that no menu, sign or instruction uses.
            width = min(canvas.measure(self._toast, 18) + 4, 360)
            height = canvas.paragraph_height(self._toast, width, 18)
            box = Box(canvas.width - width - 28, canvas.height - 92 - height, width, height)
            canvas.panel(Box(box.x - 14, box.y - 9, width + 28, height + 18), opacity=0.96)
            canvas.paragraph(self._toast, box, 18, self._toast_colour)
        return canvas

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A bad file or a full disk is a message on screen, and the game goes on."""
        try:
            yield
        except (UserError, OSError) as error:
            self.complain(describe(error))

    def _handle(self, event: pygame.Event) -> None:
        self.controls.handle(event)
        if event.type in (pygame.WINDOWFOCUSLOST, pygame.WINDOWFOCUSGAINED):
            self.focused = event.type == pygame.WINDOWFOCUSGAINED
        self.focused |= event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
        if event.type == pygame.QUIT:
            self.show()
        elif pressed(event, pygame.K_F11):
            self.change_settings(full_screen=not self.settings.full_screen)
        elif event.type == pygame.DROPFILE and self.scenes and self.takes_files:
            self.screens.open_file(self, Path(event.file))
        elif self.scenes:
            self.scenes[-1].handle(event)

    def _in_sight(self) -> list[Scene]:
        """The top screen, and the top card if one lies over it."""
        screens = [scene for scene in self.scenes if scene.covers]
        return screens[-1:] + [scene for scene in self.scenes[-1:] if not scene.covers]

    def _key_names(self) -> dict[str, str]:
        if self.controls.device == "gamepad":
            return NAMES
        bound = {name: self.controls.keys[name].name for name in ("hold", "rewind")}
        return self.controls.shortcuts.names | bound
