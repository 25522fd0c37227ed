"""What can be shown over a run: saliency, covariate shift, and ghosts of earlier rounds."""

from corrigo.drivers.policy import NetworkPolicy
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.analysis.saliency import Saliency, saliency
from corrigo.learn.config import TeachingConfig
from corrigo.learn.live import Live
from corrigo.learn.worker import Job
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.hud import MARGIN, SIDE
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.covariate_shift import LEGEND_HEIGHT, draw_covariate_shift, draw_legend
from corrigo.ui.draw.world.sprites import draw_ghost, draw_tag, draw_vehicle
from corrigo.ui.pacer import Pacer
from corrigo.ui.widgets import Row
from corrigo.world.state import State


class Overlays:
    def __init__(self, app: App) -> None:
        self._app, self._shows_saliency = app, False
        self._survey: Job | None = None
        self._surveyed: object = None
        """The round and the track that the survey is of."""

    def actions(self, live: Live) -> dict[str, Row]:
        def toggle_saliency() -> None:
            self._shows_saliency = not self._shows_saliency

        def toggle_survey() -> None:
            self.close() if self._survey else self._start_survey(live)

        rows = {
            "V": Row("Show what it is looking at", toggle_saliency),
            "O": Row("Show where it leaves its data", toggle_survey),
            "G": Row("Show earlier rounds", live.toggle_ghosts),
        }
        return rows if live.run.policy and live.round else {}

    def update(self, live: Live) -> None:
        if self._survey and self._surveyed != (live.round, live.track):
            self._start_survey(live)

    def close(self) -> None:
        self._app.worker.cancel(self._survey)
        self._survey = None

    def saliency(self, live: Live) -> Saliency | None:
        policy, state = live.policy and live.policy.at(live.run.state), live.run.state
        if self._shows_saliency and isinstance(policy, NetworkPolicy):
            return saliency(policy, policy.on(live.track).observe(state))
        return None

    def draw_on_road(self, canvas: Canvas, pacer: Pacer, live: Live) -> None:
        view, vehicle = pacer.stage.view, live.run.world.vehicle
        if self._survey and self._survey.result:
            draw_covariate_shift(canvas, view, self._survey.result)
        tags: list[tuple[State, list[str]]] = []
        for number, ghost in live.ghosts.runs.items():
            pose = pacer.pose_in(live.ghosts.steps[number])
            if ghost is live.rival:
                draw_vehicle(canvas, view, vehicle, pose, INK.learner)
                draw_tag(canvas, view, vehicle, pose, f"{live.store.name}, round {number}")
                continue
            draw_ghost(canvas, view, vehicle, pose, INK.learner)
            if tags and abs(tags[-1][0].progress - pose.progress) < vehicle.length_m:
                tags[-1][1].append(str(number))
            else:
                tags.append((pose, [str(number)]))
        for pose, numbers in tags:
            noun = "rounds" if len(numbers) > 1 else "round"
            draw_tag(canvas, view, vehicle, pose, f"{noun} {', '.join(numbers)}")

    def draw_legend(self, canvas: Canvas) -> None:
        if self._survey:
            canvas.panel(box := Box(MARGIN, 332, SIDE, LEGEND_HEIGHT))
            if self._survey.result:
                draw_legend(canvas, box._replace(x=box.x + 12))
            else:
                canvas.text(self._survey.title, box.centre, 16, align="centre")
                canvas.gauge(Box(box.x + 20, box.bottom - 34, SIDE - 40, 4), self._survey.progress)

    def _start_survey(self, live: Live) -> None:
        self.close()
        teaching = TeachingConfig(live.method, (live.track,), self._app.next_seed())
        round_, self._surveyed = live.learner.rounds[live.round - 1], (live.round, live.track)
        self._survey = self._app.worker.submit(survey, live.store, teaching, round_)
