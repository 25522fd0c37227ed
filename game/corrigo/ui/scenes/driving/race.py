"""A race: the grid, the running order, and the takeovers."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
import pygame

from corrigo.career.race import LAPS, TAKEOVER_S, TAKEOVERS, Race, Racer, Starter, Takeovers
from corrigo.run.prediction import PredictedRollout
from corrigo.store.lines import Failed, Line
from corrigo.tracks.track import Track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import LOST_INPUT, pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import MARGIN, ROW, SIDE, Heading, draw_hud
from corrigo.ui.draw.panels.notices import FAILED, draw_notice, draw_sign
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.draw.world.sprites import box_round, draw_tag
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.cards import DEAF_S, Card
from corrigo.ui.scenes.driving.cues import warning_in
from corrigo.ui.scenes.driving.drive import COUNTDOWN_S, RESUME_S
from corrigo.ui.scenes.driving.exits import pause_card
from corrigo.ui.widgets import Row, hint_bar
from corrigo.world.referee import FAILURE_PENALTY_S
from corrigo.world.state import State, ticks
from corrigo.world.vehicles.base import Vehicle

PLACES = ("1st", "2nd", "3rd", "4th", "5th", "6th")
HURRY = 10
"""Once the player has finished, the others drive this many times as fast."""
SIGN_S = 1.5
BRIEFING = (
    f"It races {LAPS} laps by itself, and each failure costs {FAILURE_PENALTY_S:.0f} seconds. "
    f"Press an arrow to take over for {TAKEOVER_S:.0f} seconds. You may do that {TAKEOVERS} times, "
    "and it learns nothing from it."
)


class RaceScene(Scene):
    def __init__(
        self,
        app: App,
        track: Track,
        vehicle: Vehicle,
        starters: Sequence[Starter],
        then: Callable[[Race], None],
        leave: Callable[[], None],
    ) -> None:
        self._app, self._then, self._leave = app, then, leave
        self.race = Race(track, vehicle, starters, app.controls)
        run = self.race.own.run
        self.pacer, self._countdown_s, self._after_s = Pacer(run), COUNTDOWN_S, 0.0
        self._failed, self._failed_s = "", 0.0
        self._must_brief = run.policy is not None and app.first_time("race")
        run.prediction = PredictedRollout(run.world) if run.policy else None
        run.listeners.append(self._hear)
        app.controls.stick_sets_throttle = vehicle.terrain.side_view

    def handle(self, event: pygame.Event) -> None:
        own = self.race.own
        if event.type in LOST_INPUT or pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._app.push(pause_card(self._app, "", [Row("Leave the race", self._leave)]))
            self._countdown_s = max(self._countdown_s, RESUME_S)
        elif (
            pressed(event, pygame.K_b) and own.run.ticks and not (own.run.policy or own.has_stopped)
        ):
            own.run.put_back()

    def update(self, dt: float) -> None:
        app, race, self._failed_s = self._app, self.race, self._failed_s - dt
        if self._must_brief:
            self._must_brief, rows = False, [Row("Go", app.pop)]
            app.push(Card("The race", BRIEFING, lambda: rows, self._leave, DEAF_S))
        elif race.own.has_stopped:
            self._after_s += dt
            for _ in range(ticks(dt * HURRY)):
                race.tick()
            if race.is_over and self._after_s > SIGN_S:
                self._then(race)
        elif self._countdown_s > 0:
            if math.ceil(self._countdown_s - dt) < math.ceil(self._countdown_s):
                app.sound.play("count" if self._countdown_s > dt else "go")
            self._countdown_s -= dt
            app.controls.forget_taps()
        else:
            self.pacer.owe(dt)
            while not race.own.has_stopped and self.pacer.step(race.tick):
                pass
            app.sound.run_engine(race.own.run.world.vehicle, race.own.run.state)
        self.pacer.animate(dt)

    def draw(self, canvas: Canvas) -> None:
        race, stage, run = self.race, self.pacer.stage, self.race.own.run
        dash, vehicle = Dash.of_driver(run, PAINTS[race.own.paint]), run.world.vehicle
        poses = [(racer, self._pose_of(racer)) for racer in race.racers[:-1]]
        places = np.reshape([(at.x, at.y) for _, at in poses], (-1, 2))
        near = [*itertools.compress(poses, stage.view.near(places, vehicle.length_m))]
        others = [(pose, PAINTS[racer.paint]) for racer, pose in near]
        stage.draw(canvas, dash.colour, lambda: draw_intentions(canvas, stage.view, run), others)
        if not self._app.on_top(self):
            return
        taken = [box_round(stage.view, vehicle, at) for at in (stage.shown, *(p for _, p in near))]
        for racer, pose in near:
            draw_tag(canvas, stage.view, vehicle, pose, racer.name, taken)
        done = max(run.state.progress, 0) / run.world.track.length
        lap = f"Lap {min(int(done) + 1, LAPS)} of {LAPS}"
        heading = Heading(PLACES[race.place - 1], f"{run.seconds:.1f} s", done / LAPS, lap)
        on_map = [(pose, PAINTS[racer.paint]) for racer, pose in poses]
        y = self._draw_order(
            canvas, draw_hud(canvas, dash, stage, heading, on_map, bool(run.policy))
        )
        if isinstance(run.rule, Takeovers):
            _draw_takeovers(canvas, y, run.rule)
        if race.own.has_stopped:
            draw_sign(canvas, "Gave up" if race.own.to_go_m else "Finish!", INK.text)
        elif self._countdown_s > 0:
            how = "" if run.policy or run.ticks else vehicle.words.how
            draw_notice(canvas, str(math.ceil(self._countdown_s)), how)
        elif self._failed_s > 0:
            draw_sign(canvas, f"{self._failed} +{FAILURE_PENALTY_S:.0f} s", INK.danger)
        elif run.prediction and run.prediction.failure:
            draw_sign(canvas, warning_in(run), INK.danger)
        keys = (
            [("← → ↑ ↓", "take over")]
            if run.policy
            else [("← → ↑ ↓", vehicle.words.drive), ("B", "back on track")]
        )
        hint_bar(canvas, [*keys, ("Esc", "pause")])

    def _pose_of(self, racer: Racer) -> State:
        run = racer.run
        if not run.last or not run.state.speed or racer.has_stopped:
            return run.state
        return self.pacer.pose_in((run.last.state, run.state))

    def _draw_order(self, canvas: Canvas, y: float) -> float:
        order = self.race.order
        canvas.panel(box := Box(MARGIN, y, SIDE, ROW * len(order) + 14), opacity=0.8)
        for place, racer in enumerate(order):
            middle, own = y + 20 + ROW * place, racer is self.race.own
            canvas.text(str(place + 1), (box.x + 14, middle), 17, INK.muted)
            canvas.circle((box.x + 40, middle), 6, PAINTS[racer.paint])
            canvas.text(
                racer.name,
                (box.x + 54, middle),
                18,
                INK.text if own else INK.muted,
                bold=own,
                fit=112,
            )
            gap = f"+{racer.total_s - order[0].total_s:.1f}" * bool(place and racer.run.ticks)
            canvas.text(
                gap,
                (box.right - 14, middle),
                16,
                INK.danger if racer.run.failures else INK.muted,
                "right",
            )
        return box.bottom + 8

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed):
            self._failed, self._failed_s = FAILED[line.kind], SIGN_S
            self._app.sound.play(line.kind)


def _draw_takeovers(canvas: Canvas, y: float, rule: Takeovers) -> None:
    canvas.panel(box := Box(MARGIN, y, SIDE, 42), opacity=0.8)
    canvas.text("Takeovers left", (box.x + 14, box.centre[1]), 18)
    for i in range(TAKEOVERS):
        canvas.circle(
            (box.right - 70 + 24 * i, box.centre[1]), 8, INK.person, 0 if i < rule.left else 1
        )
    if rule.ticks_left:
        canvas.gauge(
            Box(box.x + 14, box.bottom - 7, SIDE - 28, 3),
            rule.ticks_left / ticks(TAKEOVER_S),
            INK.person,
        )
