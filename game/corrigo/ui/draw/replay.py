"""A moment of a recording with its HUD, for the viewer and for videos."""

import numpy as np

from corrigo.learn.data.timeline import Timeline
from corrigo.store.lines import Failed, Lapped
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading, draw_hud
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.scenery import runs_of
from corrigo.ui.draw.world.stage import Stage
from corrigo.ui.draw.world.view import between
from corrigo.world.state import TICK_S

TRAIL_TICKS = 120
MOST_MARKS = 400


class ReplayPlayer:
    """Plays a recording. `at` is the position in ticks, and may lie between two."""

    def __init__(self, timeline: Timeline, at: float = 0.0) -> None:
        self.timeline, self.last = timeline, len(timeline.ticks) - 1
        self.seek(at)

    def seek(self, at: float) -> None:
        self.at = at = min(max(at, 0.0), self.last)
        timeline = self.timeline
        self.stage = Stage(timeline.world, timeline.ticks[int(at)].state)
        self.stage.others_body = "coupe" if timeline.labels.rule.is_for_pace else "van"
        for line in timeline.lines(max(int(at) - TRAIL_TICKS, 0), int(at)):
            self.stage.effects.hear(line)
        self.stage.effects.update(self.stage.shown, 60.0)

    def play(self, dt: float) -> list[Failed | Lapped]:
        """Let game time pass, and give what happened in it."""
        timeline, was = self.timeline, int(self.at)
        self.at = min(self.at + dt / TICK_S, self.last)
        now, share = int(self.at), self.at % 1
        lines = timeline.lines(was, now)
        for line in lines:
            self.stage.effects.hear(line)
        before, after = timeline.ticks[now].state, timeline.ticks[min(now + 1, self.last)].state
        self.stage.animate(before if now in timeline.events else between(before, after, share), dt)
        return [line for line in lines if isinstance(line, Failed | Lapped)]

    def draw(self, canvas: Canvas) -> None:
        timeline, dash = self.timeline, Dash.of_moment(self.timeline, int(self.at))
        self.stage.draw(canvas, dash.colour)
        track = timeline.world.track
        done = (dash.state.progress - timeline.ticks[0].state.progress) / track.length % 1
        draw_hud(canvas, dash, self.stage, Heading.of_lap(dash, done, track.name))

    def draw_strip(self, canvas: Canvas, box: Box, marked_from: int | None = None) -> None:
        """Draw the timeline. The teacher's control is orange, erasures grey, failures crosses."""
        timeline, each = self.timeline, box.width / max(self.last, 1)

        def span(first: float, end: float, y: float, height: float) -> Box:
            return Box(box.x + first * each, y, max((end - first) * each, 1.5), height)

        middle = box.centre[1]
        canvas.bar(span(0, self.last, middle - 2, 4), INK.learner)
        step = len(timeline.ticks) // MOST_MARKS + 1
        taken = np.logical_or.reduceat(timeline.controlled, range(0, len(timeline.ticks), step))
        for run in runs_of(np.append(taken, False)):
            canvas.bar(
                span(run[0] * step, min(run[-1] * step, self.last), middle - 6, 12), INK.person
            )
        for first, end in timeline.labels.erased:
            erased = span(min(first, self.last), min(end, self.last), middle - 7, 14)
            canvas.bar(erased, INK.faint)
            canvas.bar(erased._replace(y=middle - 1, height=2), INK.panel)
        if marked_from is not None:
            low, high = sorted((marked_from, self.at))
            canvas.bar(span(low, high, middle + 9, 4), INK.danger)
        for at in timeline.marks["lap"][-MOST_MARKS:]:
            canvas.bar(span(at, at, middle - 11, 22), INK.muted)
        for kind in ("crash", "fall", "stall"):
            for at in timeline.marks[kind][-MOST_MARKS:]:
                canvas.cross((box.x + at * each, middle - 14), 4, INK.danger, 2.5)
        canvas.circle((box.x + self.at * each, middle), 9, INK.panel)
        canvas.circle((box.x + self.at * each, middle), 7, INK.text)
