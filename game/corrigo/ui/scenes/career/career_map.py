"""The career's map: its chapters down the side, and the chosen one's stops in its own world."""

from functools import partial

import pygame

from corrigo.career.attempt import Lesson
from corrigo.career.championship import standings
from corrigo.career.chapters import Stop, chapters, current
from corrigo.career.cups import CUPS, Cup, Event
from corrigo.career.drivers import learner_for
from corrigo.career.laps import medal_for
from corrigo.names import VEHICLES
from corrigo.store.progress import CAR_SLOT
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import draw_medal, draw_stars, draw_trophy
from corrigo.ui.draw.panels.portraits import draw_thumbnail
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, Backdrop, draw_column
from corrigo.ui.scenes.cards import BODY_INK
from corrigo.ui.scenes.career.event import begin_event
from corrigo.ui.scenes.career.lesson import begin_lesson
from corrigo.ui.scenes.career.paint_shop import name_the_driver
from corrigo.ui.widgets import Choices, Row, Tiles, direction, hint_bar
from corrigo.world.physics import world_of

TILE = (186, 196)


def open_career(app: App) -> None:
    """A player without a driver names and paints one first."""
    if learner_for(app.logbook, CAR_SLOT):
        app.show(CareerMap(app))
    else:
        app.push(name_the_driver(app, partial(open_career, app)))


class CareerMap(Backdrop):
    """Up and down choose a chapter, and left and right a stop."""

    def __init__(self, app: App) -> None:
        self._app, self._progress, self._chapters = app, app.logbook.read(), chapters(app.logbook)
        self._own = learner_for(app.logbook, CAR_SLOT)
        self._learner = self._own.try_read() if self._own else None
        rows = [
            Row(each.name, lambda: None, each.tally)
            if each.is_open
            else Row(each.name, None, "locked")
            for each in self._chapters
        ]
        self.list = Choices(rows, current(self._chapters))
        self._open_chapter()

    def handle(self, event: pygame.Event) -> None:
        way = direction(event)
        if pressed(event, pygame.K_ESCAPE):
            self._app.to_title()
        elif way in ("up", "down") or (
            event.type == pygame.MOUSEBUTTONDOWN and event.pos[0] < COLUMN
        ):
            self.list.handle(event)
            self._open_chapter()
        else:
            self.choices.handle(event)

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        top, chapter = draw_column(canvas), self._chapter
        canvas.text("Career", (LEFT, top + 58), 48, bold=True)
        if self._own and self._learner:
            canvas.circle((LEFT + 9, top + 108), 9, PAINTS[self._learner.paint])
            stars = sum(cup.stars(self._progress) for cup in CUPS)
            tally, y = f"{stars} of {sum(cup.most_stars for cup in CUPS)} stars", top + 108
            used = canvas.text(tally, (LEFT + INNER, y), 19, INK.muted, "right")
            canvas.text(self._own.name, (LEFT + 28, y - 1), 24, bold=True, fit=INNER - used - 44)
        self.list.draw(canvas, LEFT, top + 142, INNER)
        stop = chapter.stops[self.choices.selected]
        about = stop.what.goal if isinstance(stop.what, Lesson) else stop.what.track.spec.about
        canvas.paragraph(chapter.about, Box(LEFT, top + 556, INNER, 60), 19, BODY_INK)
        note = f"{stop.lock} to open this." if stop.lock else about
        canvas.paragraph(note, Box(LEFT, top + 626, INNER, 80), 19, INK.person)
        width = min((TILE[0] + 12) * len(chapter.stops) - 12, canvas.width - COLUMN - 32)
        area = Box((COLUMN + canvas.width - width) / 2, 22, width, TILE[1])
        for i, box in self.choices.lay(canvas, area).items():
            self._draw_stop(canvas, box, chapter.stops[i])
        if chapter.cup:
            self._draw_standings(canvas, chapter.cup, area.bottom + 16)
        if self._app.on_top(self):
            hint_bar(canvas, [("↑ ↓", "cup"), *self.choices.hints("play")], COLUMN)

    def _open_chapter(self) -> None:
        self._chapter = chapter = self._chapters[self.list.selected]
        rows = [
            Row(_title_of(stop), None if stop.lock else partial(self._begin, stop.what))
            for stop in chapter.stops
        ]
        self.choices = Tiles(rows, len(rows))
        self.choices.selected = chapter.next_stop
        own = learner_for(self._app.logbook, chapter.part) if chapter.is_open else None
        self.stage(chapter.stops[chapter.next_stop].what.track, own)
        flies = self.pacer.run.world.vehicle.terrain.side_view
        self.pacer.stage.view.anchor = 0.68, 0.64 if flies else 0.76

    def _begin(self, what: Lesson | Event) -> None:
        leave = partial(open_career, self._app)
        if isinstance(what, Lesson):
            begin_lesson(self._app, what, leave)
        else:
            begin_event(self._app, what, leave)

    def _draw_standings(self, canvas: Canvas, cup: Cup, y: float) -> None:
        if not (table := standings(cup, self._progress)):
            return
        canvas.panel(box := Box(COLUMN + 16, y, 200, 46 + 26 * len(table)))
        canvas.text("Standings", (box.x + 14, y + 21), 19, bold=True)
        if trophy := self._progress.trophies.get(cup.name):
            draw_trophy(canvas, (box.right - 28, y + 21), 14, trophy)
        for row, (name, points) in enumerate(table):
            ink, middle = INK.muted if name else INK.text, y + 52 + 26 * row
            name = name or (self._own.name if self._own else "You")
            canvas.text(f"{row + 1}  {name}", (box.x + 14, middle), 18, ink, fit=140)
            canvas.text(str(points), (box.right - 14, middle), 18, ink, "right")

    def _draw_stop(self, canvas: Canvas, box: Box, stop: Stop) -> None:
        inner, what, y = box.inset(10), stop.what, box.bottom - 26
        draw_thumbnail(canvas, inner._replace(height=112), what.track)
        canvas.text(_title_of(stop), (inner.x + 2, box.y + 141), 20, bold=True, fit=inner.width)
        if stop.lock:
            canvas.panel(inner._replace(height=112), opacity=0.6, radius=8)
            canvas.text("locked", (inner.x + 2, y), 17, INK.muted)
        elif isinstance(what, Event):
            record = self._progress.record(what.key)
            draw_stars(canvas, (inner.x + 2, y), 12, record.stars)
            world = world_of(what.track, VEHICLES[what.track.spec.vehicle]())
            time = f"{record.race_time_s:.1f} s" if record.race_time_s else ""
            used = canvas.text(time, (inner.right - 2, y), 17, INK.muted, "right")
            if won := medal_for(world, record.race_time_s):
                draw_medal(canvas, (inner.right - used - 16, y - 2), 8, won)
        elif medal := self._progress.medals.get(what.number):
            draw_medal(canvas, (inner.x + 14, y - 2), 11, medal)
            canvas.text(medal, (inner.x + 34, y), 17, INK.muted)
        else:
            state = "under way" if self._progress.steps.get(what.number) else "new"
            canvas.text(state, (inner.x + 2, y), 17, INK.good)


def _title_of(stop: Stop) -> str:
    return stop.what.title if isinstance(stop.what, Lesson) else stop.what.track.name
