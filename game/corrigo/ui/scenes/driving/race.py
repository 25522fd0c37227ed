"""A race: the grid, the running order, the splits, and the co-driver's meter."""

import math
import time
from collections.abc import Callable

import pygame

from corrigo.career.co_driving import FULL_S, Meter
from corrigo.career.laps import SPLITS, medal_for, split_lines
from corrigo.career.race import TRAFFIC, Race, Racer
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.run.prediction import StaggeredRollout
from corrigo.store.lines import Bumped, Failed, Line
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import LOST_INPUT, pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import MARGIN, ROW, SIDE, Heading, draw_hud
from corrigo.ui.draw.panels.medals import METALS
from corrigo.ui.draw.panels.notices import FAILED, draw_notice, draw_sign, draw_tip
from corrigo.ui.draw.theme import INK, PAINTS, Colour
from corrigo.ui.draw.world import stage as stages
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.draw.world.sprites import box_round, draw_tag
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.cards import KEY_DELAY_S, Card, more_card
from corrigo.ui.scenes.driving.cues import warning_in
from corrigo.ui.scenes.driving.drive import RESUME_S
from corrigo.ui.scenes.driving.exits import pause_card
from corrigo.ui.widgets import ENTER, Hint, Row, choose_by_key, hint_bar
from corrigo.world.state import TICK_S

PLACES = ("1st", "2nd", "3rd", "4th", "5th", "6th")
COUNTDOWN_S, SIGN_S, SPLIT_S = 3.0, 1.2, 2.5
FAST = 3
CAR_HEIGHT = 0.62
"""How far down the window the car sits, which leaves room for those behind it."""
UNSEEN_FRAME_S = 0.1
"""Once the player has finished or skipped, each frame drives the rest of the race for this long."""
BRIEFING = (
    "You are the co-driver. It races by itself, and you may step in with the arrows at any moment, "
    "for as long as the orange meter lasts. It learns whatever you correct, for its next race."
)


class RaceScene(Scene):
    """With a `course`, the player's run is recorded and learnt from."""

    def __init__(
        self,
        app: App,
        race: Race,
        then: Callable[[Race], None],
        leave: Callable[[], None],
        course: InteractiveTeaching | None = None,
    ) -> None:
        self._app, self.race, self.course, self._then, self._leave = app, race, course, then, leave
        run = race.own.run
        self.pacer, self._countdown_s, self._after_s = Pacer(run), COUNTDOWN_S, 0.0
        self.pacer.stage.body = race.own.starter.body
        if race.is_solid:
            self.pacer.stage.view.anchor = 0.5, CAR_HEIGHT
        self._sign, self._sign_s = ("", INK.text), 0.0
        self._split, self._split_s, self._splits_passed = "", 0.0, 0
        self._split_lines, self._place = split_lines(run.world), race.place
        self._must_brief = course is not None and app.first_time("co-driver")
        self._is_fast = self._is_skipped = False
        self._figures = list[stages.Figure]()
        self._rollout = StaggeredRollout(run.world)
        run.prediction = self._rollout if run.policy else None
        run.listeners.append(self._hear)
        app.controls.stick_sets_throttle = run.world.vehicle.terrain.side_view

    @property
    def is_driving(self) -> bool:
        return self._countdown_s <= 0 and not self._is_over_for_player

    @property
    def _is_over_for_player(self) -> bool:
        return self._is_skipped or self.race.has_stopped(self.race.own)

    def handle(self, event: pygame.Event) -> None:
        if self._is_over_for_player:
            return
        if event.type in LOST_INPUT or pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._hold(pause_card(self._app, "", [Row("Leave the race", self._leave)]))
        elif pressed(event, pygame.K_TAB):
            self._hold(more_card(self._app, self._actions()))
        elif pressed(event, *ENTER):
            # The Enter that began the race may still be repeating.
            self._is_skipped |= bool(self.race.own.run.policy and self.race.ticks)
        elif not self._app.controls.button(event):
            choose_by_key(event, self._actions())

    def _actions(self) -> dict[str, Row]:
        def toggle_speed() -> None:
            self._is_fast = not self._is_fast

        run = self.race.own.run
        if run.policy:
            return {"F": Row("Faster, until you step in", toggle_speed)}
        return {"B": Row("Put me back on the track", run.put_back)} if self.is_driving else {}

    def _hold(self, card: Scene) -> None:
        self._app.push(card)
        self._countdown_s = max(self._countdown_s, RESUME_S)

    def update(self, dt: float) -> None:
        app = self._app
        self._sign_s, self._split_s = self._sign_s - dt, self._split_s - dt
        if self._must_brief:
            self._must_brief = False
            app.push(Card("The race", BRIEFING, [Row("Go", app.pop)], self._leave, KEY_DELAY_S))
        elif self._is_over_for_player:
            self._drive_the_rest(dt)
        elif self._countdown_s > 0:
            if math.ceil(self._countdown_s - dt) < math.ceil(self._countdown_s):
                app.sound.play("count" if self._countdown_s > dt else "go")
            self._countdown_s -= dt
            app.controls.forget_taps()
        else:
            self._is_fast &= not app.controls.touched
            self.pacer.owe(dt * (FAST if self._is_fast else 1))
            ticks_before = self.race.ticks
            while not self._is_over_for_player and self.pacer.step(self._tick):
                pass
            if self.race.ticks == ticks_before:
                self._rollout.work()
            app.sound.run_engine(self.race.own.run.world.vehicle, self.race.own.run.state)
        if not self._after_s:
            self.pacer.animate(dt)

    def close(self) -> None:
        if course := self.course:
            self.course = None
            course.finish()

    def _tick(self) -> None:
        race, course = self.race, self.course
        if course and course.problem:
            self._app.complain(course.problem)
            self.close()
        race.tick(course.tick if course and course.ready and self.course else None)
        # At the start, places change to and fro.
        if (place := race.place) < self._place and race.ticks * TICK_S > COUNTDOWN_S:
            self._flash(f"Up to {PLACES[place - 1]}!", INK.good)
            self._app.sound.play("saved")
        self._place = place
        self._time_splits()

    def _time_splits(self) -> None:
        own, (lap, split) = self.race.own, divmod(self._splits_passed, SPLITS)
        lap_m = lap * own.run.world.track.length
        if (now_s := own.seconds_at(lap_m + self._split_lines[split])) is None:
            return
        self._splits_passed += 1
        time_s = now_s - ((own.seconds_at(lap_m) or 0.0) if lap else 0.0)
        medal = medal_for(own.run.world, time_s * SPLITS / (split + 1))
        what = "Lap" if split == SPLITS - 1 else f"Split {split + 1}"
        self._split = f"{what}: {time_s:.1f} s" + (f", {medal} pace" if medal else "")
        self._split_s = SPLIT_S

    def _drive_the_rest(self, dt: float) -> None:
        """Stop recording, and simulate the rest of the race as fast as possible."""
        race, own = self.race, self.race.own.run
        if not self._after_s:
            self.close()
            self._app.sound.play("lap")
            race.leave_to_itself()
            own.listeners.clear()
        self._after_s += max(dt, 1e-9)
        until = time.perf_counter() + UNSEEN_FRAME_S
        while not race.is_over and time.perf_counter() < until:
            race.tick()
        if race.is_over and (self._is_skipped or self._after_s > SIGN_S):
            self._then(race)

    def _flash(self, words: str, colour: Colour) -> None:
        self._sign, self._sign_s = (words, colour), SIGN_S

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed):
            self._flash(FAILED[line.kind], INK.danger)
            self._app.sound.play(line.kind)
        elif isinstance(line, Bumped):
            self._app.sound.bump(line.jolt_mps)

    def draw(self, canvas: Canvas) -> None:
        race, stage, run = self.race, self.pacer.stage, self.race.own.run
        if self._after_s:
            self._draw_finish(canvas)
            return
        dash, vehicle = Dash.of_driver(run, PAINTS[race.own.starter.paint]), run.world.vehicle
        others = {x: self._figure_of(x) for x in race.vehicles if x is not race.own}
        self._figures = figures = [*others.values()]
        stage.draw(canvas, dash.colour, lambda: draw_intentions(canvas, stage.view, run), figures)
        if not self._app.on_top(self):
            return
        near = stage.in_sight(figures)
        taken = [
            box_round(stage.view, vehicle, at) for at in (stage.shown, *(x.state for x in near))
        ]
        for racer, figure in others.items():
            if racer.name and figure in near:
                draw_tag(canvas, stage.view, vehicle, figure.state, racer.name, taken)
        done = max(run.state.progress, 0) / run.world.track.length
        lap = f"Lap {min(int(done) + 1, race.laps)} of {race.laps}"
        lap += "" if race.is_solid else ", against ghosts"
        heading = Heading(
            PLACES[race.place - 1], f"{race.ticks * TICK_S:.1f} s", done / race.laps, lap,
            recording=self.course is not None,
        )  # fmt: skip
        self._draw_order(canvas, draw_hud(canvas, dash, stage, heading, figures))
        if isinstance(run.rule, Meter):
            _draw_meter(canvas, run.rule)
        self._draw_words(canvas)
        hint_bar(canvas, [*self._hints(), ("Esc", "pause")])

    def _draw_words(self, canvas: Canvas) -> None:
        run = self.race.own.run
        if self._countdown_s > 0:
            how = "" if run.policy or run.ticks else run.world.vehicle.words.how
            draw_notice(canvas, str(math.ceil(self._countdown_s)), how)
            return
        draw_tip(canvas, self._split if self._split_s > 0 else "")
        if self._sign_s > 0:
            draw_sign(canvas, *self._sign)
        elif words := warning_in(run):
            draw_sign(canvas, words, INK.danger)

    def _draw_finish(self, canvas: Canvas) -> None:
        """The picture stands still at the player's finish, while the others come in."""
        race, stage = self.race, self.pacer.stage
        stage.is_calm = True
        stage.draw(canvas, PAINTS[race.own.starter.paint], others=self._figures)
        canvas.dim(0.3)
        if self._is_skipped:
            draw_notice(canvas, "Racing on…", "", race.own.reached_m / race.own.finish_m)
        elif race.own.time_s:
            colour = [*METALS.values()][-race.place] if race.place <= len(METALS) else INK.text
            draw_sign(canvas, f"Finish: {PLACES[race.place - 1]}!", colour)
        else:
            draw_sign(canvas, "Out of time", INK.text)

    def _hints(self) -> list[Hint]:
        run = self.race.own.run
        if not run.policy:
            return [("← → ↑ ↓", run.world.vehicle.words.drive), ("B", "back on track")]
        speed = "slower" if self._is_fast else "faster"
        return [("← → ↑ ↓", "step in"), ("F", speed), ("Enter", "skip"), ("Tab", "more")]

    def _figure_of(self, racer: Racer) -> stages.Figure:
        run, starter = racer.run, racer.starter
        pose = run.state
        if run.last and run.state.speed:
            pose = self.pacer.pose_in((run.last.state, run.state))
        colour = stages.TRAFFIC if starter is TRAFFIC else PAINTS[starter.paint]
        return stages.Figure(pose, colour, starter.body, not self.race.is_solid)

    def _draw_order(self, canvas: Canvas, y: float) -> None:
        """Draw the running order, with each rival's style before the start and its gap after."""
        race, order = self.race, self.race.order
        width = SIDE if race.ticks else SIDE + 56
        canvas.panel(box := Box(MARGIN, y, width, ROW * len(order) + 14), opacity=0.8)
        for place, racer in enumerate(order):
            middle, own = y + 20 + ROW * place, racer is race.own
            canvas.text(str(place + 1), (box.x + 14, middle), 17, INK.muted)
            canvas.circle((box.x + 40, middle), 6, PAINTS[racer.starter.paint])
            ink = INK.text if own else INK.muted
            canvas.text(racer.name, (box.x + 54, middle), 18, ink, bold=own, fit=112)
            gap = f"+{gap_s:.1f}" if place and (gap_s := race.gap_s(racer, order[0])) else ""
            note = gap if race.ticks else racer.starter.about
            canvas.text(note, (box.right - 14, middle), 15, INK.muted, "right")


def _draw_meter(canvas: Canvas, meter: Meter) -> None:
    canvas.panel(box := Box(MARGIN, canvas.height - 72, SIDE, 58), opacity=0.8)
    words = "Refilling…" if meter.is_empty else f"{meter.left_s:.0f} s"
    canvas.text("Co-driver", (box.x + 14, box.y + 19), 18, bold=True)
    canvas.text(words, (box.right - 14, box.y + 19), 18, align="right")
    colour = INK.faint if meter.is_empty else INK.person
    canvas.gauge(Box(box.x + 14, box.y + 36, SIDE - 28, 12), meter.left_s / FULL_S, colour)
