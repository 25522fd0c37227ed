"""What can be shown over a run: what the learner sees, covariate shift, and earlier rounds."""

from corrigo.drivers.policy import NetworkPolicy, load_policy
from corrigo.learn.analysis.covariate_shift import survey_job
from corrigo.learn.analysis.saliency import Saliency, has_saliency, saliency
from corrigo.learn.executors import Job
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.methods.ask import QueryGate
from corrigo.run.ghosts import Ghosts
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.hud import MARGIN, SIDE, draw_doubt
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.covariate_shift import LEGEND_HEIGHT, draw_covariate_shift, draw_legend
from corrigo.ui.draw.world.sensing import draw_beams, draw_picture
from corrigo.ui.draw.world.sprites import box_round, draw_ghost, draw_tag
from corrigo.ui.pacer import Pacer
from corrigo.ui.widgets import Row
from corrigo.world.compiler import is_loading

GHOSTS = 3


class Overlays:
    def __init__(self, app: App, course: InteractiveTeaching, shows_sight: bool) -> None:
        self._course, self._shows_ghosts = course, False
        self.ghosts = Ghosts(course.run, {})
        self._ghosts_made_for: object = None
        """The run and the round that the ghosts were made for."""
        self._app, self._shows_sight, self._shows_saliency = app, shows_sight, False
        self._survey: Job | None = None
        self._surveyed: object = None
        """The round and the track that the survey is of."""

    def actions(self) -> dict[str, Row]:
        def toggle_saliency() -> None:
            self._shows_sight = self._shows_saliency = not self._shows_saliency

        def toggle_survey() -> None:
            if self._survey:
                self.close()
            else:
                self._start_survey()

        def toggle_ghosts() -> None:
            self._shows_ghosts = not self._shows_ghosts

        rows = {
            "V": Row("Show what it sees, and is using", toggle_saliency),
            "O": Row("Show where it leaves your line", toggle_survey),
            "G": Row("Show earlier rounds", toggle_ghosts),
        }
        return {
            key: row
            for key, row in rows.items()
            if self._course.run.policy and (self._course.round or key == "V")
        }

    def update(self) -> None:
        if self._survey and self._surveyed != (self._course.round, self._course.track):
            self._start_survey()
        if self._ghosts_made_for != (
            wanted := (self._course.run, self._course.round, self._shows_ghosts)
        ):
            self._ghosts_made_for = wanted
            self._spawn_ghosts()

    def close(self) -> None:
        self._app.executor.cancel(self._survey)
        self._survey = None

    def draw_on_road(self, canvas: Canvas, pacer: Pacer) -> None:
        stage, vehicle = pacer.stage, self._course.run.world.vehicle
        sensor = self._course.learner.config.sensor
        view, shown = stage.view, stage.shown
        if self._survey and self._survey.result:
            draw_covariate_shift(canvas, view, self._survey.result)
        beams = sensor.beams(stage.world, shown) if self._shows_sight and not is_loading() else None
        if beams is not None:
            draw_beams(canvas, view((shown.x, shown.y)), view(beams), self._saliency())
        taken = [box_round(view, vehicle, shown)]
        for number, step in self.ghosts.steps.items():
            draw_ghost(canvas, view, vehicle, pose := pacer.pose_in(step), INK.learner)
            draw_tag(canvas, view, vehicle, pose, f"round {number}", taken)

    def draw_panels(self, canvas: Canvas, y: float) -> None:
        """Down the left side, from `y` on."""
        state, config = self._course.run.state, self._course.learner.config
        if isinstance(gate := self._course.run.prediction, QueryGate):
            draw_doubt(canvas, y, gate)
            y += 66
        picture = None if is_loading() else config.sensor.picture(self._course.run.world, state)
        if picture is not None:
            canvas.panel(box := Box(MARGIN, y, SIDE, 136))
            heat = self._saliency()
            words = "This is all that it sees." if heat is None else "Yellow is what it is using."
            canvas.paragraph(words, Box(box.x + 14, box.y + 36, 84, 80), 16)
            draw_picture(canvas, Box(box.right - 128, box.y + 8, 120, 120), picture, heat)
            y += 144
        if self._survey:
            canvas.panel(box := Box(MARGIN, y, SIDE + 24, LEGEND_HEIGHT))
            if self._survey.result:
                draw_legend(canvas, box._replace(x=box.x + 12))
            else:
                canvas.text(self._survey.title, box.centre, 16, align="centre")
                canvas.gauge(Box(box.x + 20, box.bottom - 34, SIDE - 16, 4), self._survey.progress)

    def _saliency(self) -> Saliency | None:
        driver, state = self._course.collector.policy, self._course.run.state
        policy = driver and driver.at(state)
        if self._shows_saliency and isinstance(policy, NetworkPolicy) and has_saliency(policy):
            return saliency(policy, policy.on(self._course.track).observe(state))
        return None

    def _start_survey(self) -> None:
        self.close()
        course, track = self._course, self._course.track
        self._surveyed = course.round, track
        self._survey = self._app.executor.submit(
            survey_job(course.store, [track], course.collector.round)
        )

    def _spawn_ghosts(self) -> None:
        """Make a ghost of round 1 and of the latest earlier rounds, or none if ghosts are off."""
        course = self._course
        earlier = course.learner.rounds[: max(course.round - 1, 0)] if self._shows_ghosts else ()
        shown = (*earlier[:1], *earlier[1 - GHOSTS :])
        self.ghosts.leave()
        self.ghosts = Ghosts(course.run, {r.round: load_policy(course.store, r) for r in shown})
