"""The window and its frame: events in, the top scene updated, every scene drawn."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec
import pygame

from corrigo.errors import UserError, describe
from corrigo.learn.background import Background, News
from corrigo.learn.live import RECORDED_AS, Setup
from corrigo.names import PlayMode
from corrigo.store.home import Home
from corrigo.store.roster import teachable
from corrigo.store.settings import Settings, read_settings, write_settings
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.controls import Controls
from corrigo.ui.gamepad import NAMES, Gamepads
from corrigo.ui.draw.theme import INK, Colour

MIN_SIZE = (640, 360)
TOAST_S = 4.0
ERROR_S = 10.0


class Scene:
    """A screen, or a card over one. Only the top scene gets events and time."""

    def handle(self, event: pygame.Event) -> None: ...

    def update(self, dt: float) -> None: ...

    def draw(self, canvas: Canvas) -> None: ...

    def hear(self, news: News) -> None: ...

    def before_leaving(self) -> None: ...

    def close(self) -> None: ...


class App:
    """`scene_for` makes the scene of a mode, and the menu for None."""

    def __init__(
        self,
        home: Home,
        background: Background,
        scene_for: Callable[["App", Setup, PlayMode | None], Scene],
        seed: int | None = None,
    ) -> None:
        self._scene_for = scene_for
        self.home, self.background = home, background
        self.controls = Controls()
        self.scenes: list[Scene] = []
        self.canvas = Canvas(LAYOUT)
        self._seed = secrets.randbits(31) if seed is None else seed
        self._toast, self._toast_colour, self._toast_left_s = "", INK.text, 0.0
        self._gamepads = Gamepads(self.controls)
        self.settings = Settings()
        with self._reporting():
            self.settings = read_settings(home)
        self.controls.bind(self.settings.keys)

    def change_settings(self, **changes: object) -> None:
        self.settings = msgspec.structs.replace(self.settings, **changes)
        self.controls.bind(self.settings.keys)
        write_settings(self.home, self.settings)

    def play(self, setup: Setup, mode: PlayMode | None) -> None:
        """Leave for a run or the menu. If that cannot be made, the present scene stays."""
        own = teachable(self.home, setup.folder) if mode in RECORDED_AS else setup.folder
        for scene in self.scenes:
            scene.before_leaving()
        self.show(self._scene_for(self, replace(setup, folder=own), mode))
        if own != setup.folder:
            self.toast(f"The sample stays as it is. You are teaching its copy, {own.name}.")

    def next_seed(self) -> int:
        self._seed += 1
        return self._seed

    def show(self, *scenes: Scene) -> None:
        """Close what is open and show these instead. With none, the game ends."""
        closing, self.scenes = self.scenes, list(scenes)
        self._toast_left_s = 0.0 if closing else self._toast_left_s
        self.controls.forget_taps()
        for scene in closing:
            with self._reporting():
                scene.close()

    def push(self, scene: Scene) -> None:
        self.scenes.append(scene)

    def pop(self) -> None:
        self.scenes.pop().close()
        self.controls.forget_taps()

    def on_top(self, scene: Scene) -> bool:
        return self.scenes[-1:] == [scene]

    def toast(self, text: str, colour: Colour = INK.text, seconds: float = TOAST_S) -> None:
        self._toast, self._toast_colour, self._toast_left_s = text, colour, seconds

    def complain(self, text: str) -> None:
        self.toast(text, INK.danger, ERROR_S)

    def update(self, events: Iterable[pygame.Event], dt: float) -> None:
        for event in map(self._gamepads.translate, events):
            self.controls.handle(event)
            if event.type == pygame.QUIT:
                self.show()
            for scene in self.scenes[-1:]:
                with self._reporting():
                    scene.handle(event)
        for news in self.background.poll():
            if news.message:
                self.complain(news.message)
            for scene in list(self.scenes):
                with self._reporting():
                    scene.hear(news)
        self._toast_left_s -= dt
        for scene in self.scenes[-1:]:
            with self._reporting():
                scene.update(dt)

    def draw(self, size: tuple[int, int]) -> Canvas:
        size = max(size[0], MIN_SIZE[0]), max(size[1], MIN_SIZE[1])
        if size != self.canvas.surface.get_size():
            self.canvas = Canvas(size)
        canvas = self.canvas
        canvas.key_names = self._key_names()
        # A card hides the cards beneath it.
        for scene in self.scenes[:1] + self.scenes[1:][-1:]:
            scene.draw(canvas)
        if self._toast_left_s > 0:
            # Behind the vehicle, where it hides nothing that the driver needs.
            width = min(canvas.measure(self._toast, 19) + 12, 660)
            height = canvas.paragraph_height(self._toast, width, 19)
            box = Box((canvas.width - width) / 2, canvas.height - 112 - height, width, height)
            canvas.panel(Box(box.x - 14, box.y - 9, width + 28, height + 18), opacity=0.94)
            canvas.paragraph(self._toast, box, 19, self._toast_colour, "centre")
        return canvas

    def _key_names(self) -> dict[str, str]:
        if self.controls.device == "gamepad":
            return NAMES
        return {
            "hold": self.controls.keys["hold"].name,
            "rewind": self.controls.keys["rewind"].name,
        }

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A bad file or a full disk is a message on screen, and the game goes on."""
        try:
            yield
        except (UserError, OSError) as error:
            self.complain(describe(error))
