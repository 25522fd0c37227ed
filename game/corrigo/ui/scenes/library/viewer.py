"""The replay viewer."""

from collections.abc import Callable, Generator
from pathlib import Path

import pygame

from corrigo.errors import UserError
from corrigo.learn.course import retrain_after_edit
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.setup import Setup
from corrigo.store.atomic import free_path
from corrigo.store.learners import garage
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import usual_or_new
from corrigo.store.lines import Failed
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.replay import ReplayPlayer
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import action_card, frame, more_card
from corrigo.ui.video import SUFFIXES, film
from corrigo.ui.widgets import ENTER, Row, choose_by_key, direction, hint_bar, step_of
from corrigo.world.state import TICK_S, ticks

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SKIP_S = 2.0
BEFORE_MARK_S = 1.5


class Viewer(Scene):
    """Left and right skip while it plays, and step a tick while it is paused."""

    def __init__(self, app: App, path: Path, back: Callable[[], None]) -> None:
        self._app, self._path, self._back = app, path, back
        self.timeline = Timeline(path)
        self.player = ReplayPlayer(self.timeline)
        self.playing, self._speed = True, SPEEDS.index(1.0)
        self._marked_from: int | None = None
        self._strip, self._scrubbing, self._changed = Box(0, 0, 0, 0), False, False

    @property
    def at(self) -> int:
        return int(self.player.at)

    @property
    def _erase_key(self) -> str:
        return self._app.controls.shortcuts.names["E"]

    @property
    def _marked(self) -> tuple[int, int] | None:
        """The first tick of the marked stretch, and the one after its last."""
        mark = self._marked_from
        return None if mark is None else (min(mark, self.at), max(mark, self.at) + 1)

    def handle(self, event: pygame.Event) -> None:
        way, app = direction(event), self._app
        if pressed(event, pygame.K_ESCAPE) and self._marked:
            self._marked_from = None
        elif pressed(event, pygame.K_ESCAPE):
            self._back()
        elif pressed(event, *ENTER, pygame.K_SPACE):
            self.playing = not self.playing
            if self.playing and self.at == self.player.last:
                self.player.seek(0)
        elif way in ("left", "right"):
            by = ticks(SKIP_S) if self.playing else 1
            self.player.seek(self.at + by * step_of(way))
        elif way in ("up", "down"):
            self._speed = min(max(self._speed - step_of(way), 0), len(SPEEDS) - 1)
        elif pressed(event, pygame.K_TAB):
            app.push(more_card(app, self._actions()))
        elif event.type == pygame.KEYDOWN:
            choose_by_key(event, self._actions())
        else:
            self._scrub(event)

    def update(self, dt: float) -> None:
        if self.playing and not self._scrubbing:
            sound = self._app.sound
            for line in self.player.play(dt * SPEEDS[self._speed]):
                sound.play(line.kind if isinstance(line, Failed) else "lap")
            sound.run_engine(self.timeline.world.vehicle, self.player.stage.shown)
            self.playing = self.at < self.player.last

    def close(self) -> None:
        app = self._app
        for store in garage.learners_of(app.home, self._path) if self._changed else ():
            retrain_after_edit(store, app.executor)

    def draw(self, canvas: Canvas) -> None:
        self.player.draw(canvas)
        box = Box(canvas.width / 2 - 360, 14, 720, 84)
        canvas.panel(box, opacity=0.92)
        self._strip = Box(box.x + 22, box.y + 40, box.width - 44, 40)
        self.player.draw_strip(canvas, self._strip, self._marked_from)
        state = f"{SPEEDS[self._speed]:g}×" if self.playing else "paused"
        time = f"{self.at * TICK_S:.2f} of {self.player.last * TICK_S:.1f} s, {state}"
        used = canvas.text(time, (box.x + 20, box.y + 21), 17, bold=True)
        about = self._path.stem
        if self._marked:
            about = f"Go to the other end of the stretch, then {self._erase_key}"
        elif self.timeline.erasure_at(self.at):
            about = "This stretch is erased from training"
        canvas.text(about, (box.right - 20, box.y + 21), 16, INK.muted, "right", fit=660 - used)
        if self._app.on_top(self):
            hints = [
                ("Enter", "pause" if self.playing else "play"),
                ("← →", "skip" if self.playing else "step"),
                ("↑ ↓", "speed"),
                ("N", "next mark"),
                ("E", "erase"),
                ("T", "take over"),
                ("V", "video"),
            ]
            hint_bar(canvas, [*hints, ("Tab", "more"), ("Esc", "back")])

    def _actions(self) -> dict[str, Row]:
        erase = "Erase from here…" if self._marked_from is None else "…to here"
        if self._marked_from is None and self.timeline.erasure_at(self.at):
            erase = "Bring this stretch back"
        return {
            "N": Row("Next failure or correction", self._next_mark),
            "E": Row(erase, self._erase),
            "T": Row("Take over from here", self._take_over),
            "V": Row("Make a video", self._ask_video),
        }

    def _scrub(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            down = event.type == pygame.MOUSEBUTTONDOWN
            self._scrubbing = down and self._strip.inset(-10).holds(event.pos)
        if self._scrubbing and event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            share = (event.pos[0] - self._strip.x) / self._strip.width
            self.player.seek(round(share * self.player.last))

    def _next_mark(self) -> None:
        marks = self.timeline.marks.items()
        starts = [max(at - ticks(BEFORE_MARK_S), 0) for k, m in marks if k != "lap" for at in m]
        self.player.seek(min((at for at in starts if at > self.at), default=min(starts or [0])))

    def _erase(self) -> None:
        home = self._app.home
        if self._path.parent != home.recordings or garage.is_sample(home, self._path):
            raise UserError("Only your own recordings can be erased, and not the samples.")
        if self._marked:
            self.timeline.erase(*self._marked)
            self._marked_from, self._changed = None, True
            undo = f"Press {self._erase_key} inside it to bring it back."
            self._app.toast(f"That stretch will not be learnt. {undo}")
        elif erasure := self.timeline.erasure_at(self.at):
            self.timeline.erase(*erasure, undo=True)
            self._changed = True
        else:
            self._marked_from = self.at

    def _take_over(self) -> None:
        """Drive on from this moment in a new recording. It teaches this one's learner, if any."""
        home, world = self._app.home, self.timeline.world
        at_home = self._path.parent == home.recordings
        learners = garage.learners_of(home, self._path) if at_home else []
        own = [store for store in learners if not store.is_shipped()]
        store = own[0] if own else usual_or_new(home, world.vehicle)
        config = store.config_or(config_for(world.vehicle))
        start = self.timeline.ticks[self.at].state
        self._app.play(Setup(store, config, world.track, start=start), "record")

    def _ask_video(self) -> None:
        app = self._app
        first, end = self._marked or (0, self.player.last + 1)

        def row(suffix: str) -> Row:
            path = free_path(app.home.exports / f"{self._path.stem}{suffix}")
            steps = film(self.timeline, path, first, end)
            return Row(suffix[1:].upper(), lambda: app.push(Filming(app, path, steps)))

        text = f"It will show {'the marked stretch' if self._marked else 'the whole recording'}."
        app.push(action_card(app, "Make a video", text, [*map(row, SUFFIXES)]))


class Filming(Scene):
    """Writes a frame of the video at each frame of the window."""

    covers = False

    def __init__(self, app: App, path: Path, steps: Generator[float]) -> None:
        self._app, self._path, self._steps, self._done = app, path, steps, 0.0

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._app.pop()

    def update(self, dt: float) -> None:
        try:
            self._done = next(self._steps)
        except StopIteration:
            self._app.pop()
            self._app.toast(f"Saved {self._path}", INK.good, 8)
        except UserError, OSError:
            self._app.pop()
            raise

    def close(self) -> None:
        self._steps.close()

    def draw(self, canvas: Canvas) -> None:
        body = frame(canvas, "Making the video…", self._path.name, 12)
        canvas.gauge(body._replace(height=8), self._done, INK.good)
        hint_bar(canvas, [("Esc", "give up")])
