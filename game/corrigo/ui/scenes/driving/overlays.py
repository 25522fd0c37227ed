"""What can be shown over a run: what the learner sees, covariate shift, and earlier rounds."""

from corrigo.drivers.policy import NetworkPolicy
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.analysis.saliency import Saliency, has_saliency, saliency
from corrigo.learn.config import TeachingConfig
from corrigo.learn.live import Live
from corrigo.learn.methods.ask import QueryGate
from corrigo.learn.worker import Job
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.hud import MARGIN, SIDE, draw_doubt
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.covariate_shift import LEGEND_HEIGHT, draw_covariate_shift, draw_legend
from corrigo.ui.draw.world.sensing import draw_beams, draw_picture
from corrigo.ui.draw.world.sprites import box_round, draw_ghost, draw_tag
from corrigo.ui.pacer import Pacer
from corrigo.ui.widgets import Row


class Overlays:
    def __init__(self, app: App, shows_sight: bool = False) -> None:
        self._app, self._shows_sight, self._shows_saliency = app, shows_sight, False
        self._survey: Job | None = None
        self._surveyed: object = None
        """The round and the track that the survey is of."""

    def actions(self, live: Live) -> dict[str, Row]:
        def toggle_saliency() -> None:
            self._shows_sight = self._shows_saliency = not self._shows_saliency

        def toggle_survey() -> None:
            self.close() if self._survey else self._start_survey(live)

        rows = {
            "V": Row("Show what it sees, and is using", toggle_saliency),
            "O": Row("Show where it leaves your line", toggle_survey),
            "G": Row("Show earlier rounds", live.toggle_ghosts),
        }
        return {
            key: row for key, row in rows.items() if live.run.policy and (live.round or key == "V")
        }

    def update(self, live: Live) -> None:
        if self._survey and self._surveyed != (live.round, live.track):
            self._start_survey(live)

    def close(self) -> None:
        self._app.worker.cancel(self._survey)
        self._survey = None

    def draw_on_road(self, canvas: Canvas, pacer: Pacer, live: Live) -> None:
        stage, vehicle, sensor = pacer.stage, live.run.world.vehicle, live.learner.config.sensor
        view, shown = stage.view, stage.shown
        if self._survey and self._survey.result:
            draw_covariate_shift(canvas, view, self._survey.result)
        beams = (
            sensor.beams(stage.world.track, shown, vehicle.facing(shown))
            if self._shows_sight
            else None
        )
        if beams is not None:
            draw_beams(canvas, view((shown.x, shown.y)), view(beams), self._saliency(live))
        taken = [box_round(view, vehicle, shown)]
        for number, step in live.ghosts.steps.items():
            draw_ghost(canvas, view, vehicle, pose := pacer.pose_in(step), INK.learner)
            draw_tag(canvas, view, vehicle, pose, f"round {number}", taken)

    def draw_panels(self, canvas: Canvas, live: Live, y: float) -> None:
        """Down the left side, from `y` on."""
        state, config = live.run.state, live.learner.config
        if isinstance(gate := live.run.foresight, QueryGate):
            draw_doubt(canvas, y, gate)
            y += 66
        if (
            picture := config.sensor.picture(live.track, state, config.vehicle.facing(state))
        ) is not None:
            canvas.panel(box := Box(MARGIN, y, SIDE, 136))
            heat = self._saliency(live)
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

    def _saliency(self, live: Live) -> Saliency | None:
        policy, state = live.policy and live.policy.at(live.run.state), live.run.state
        if self._shows_saliency and isinstance(policy, NetworkPolicy) and has_saliency(policy):
            return saliency(policy, policy.on(live.track).observe(state))
        return None

    def _start_survey(self, live: Live) -> None:
        self.close()
        teaching = TeachingConfig(live.method, (live.track,), self._app.next_seed())
        round_, self._surveyed = live.learner.rounds[live.round - 1], (live.round, live.track)
        self._survey = self._app.worker.submit(survey, live.store, teaching, round_)
