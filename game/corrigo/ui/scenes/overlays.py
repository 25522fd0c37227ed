"""What can be shown over a run: what sways the learner, the shift, and ghosts."""

from corrigo.drivers.policy import Policy, Values
from corrigo.drivers.sway import sway
from corrigo.learn.background import Job, News
from corrigo.learn.live import Live
from corrigo.learn.shift import KNOWN_M, Shift
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.hud import MARGIN, SIDE
from corrigo.ui.draw.shift import LEGEND_HEIGHT, draw_legend, draw_shift
from corrigo.ui.draw.sprites import draw_ghost, draw_tag, draw_vehicle
from corrigo.ui.draw.theme import INK
from corrigo.ui.pacer import Pacer
from corrigo.ui.widgets import Row
from corrigo.world.state import State


class Overlays:
    def __init__(self, app: App) -> None:
        self._app = app
        self._shows_sway = False
        self._wanted: Job | None = None
        self._shift: Shift | None = None

    def actions(self, live: Live) -> dict[str, Row]:
        def toggle_sway() -> None:
            self._shows_sway = not self._shows_sway

        def toggle_shift() -> None:
            self._wanted, self._shift = None if self._wanted else self._survey(live), None

        rows = {
            "V": Row("Show or hide what sways it", toggle_sway),
            "O": Row("Show or hide the shift", toggle_shift),
            "G": Row("Show or hide earlier rounds", live.toggle_ghosts),
        }
        return rows if live.driver else {}

    def hear(self, news: News, live: Live) -> None:
        if not live.driver:
            self._wanted = self._shift = None
        elif news.shift and news.job == self._wanted:
            self._shift = news.shift
        elif self._wanted and self._wanted.round != live.round:
            self._wanted = self._survey(live)

    def sway(self, live: Live) -> Values | None:
        driver, state = live.driver, live.run.state
        if self._shows_sway and driver and isinstance(policy := driver.actor.at(state), Policy):
            return sway(policy, driver.observe(state))
        return None

    def draw_shift(self, canvas: Canvas, pacer: Pacer, live: Live) -> None:
        if self._shift and live.driver:
            draw_shift(canvas, pacer.stage.view, self._shift, KNOWN_M[live.run.world.vehicle.kind])

    def draw_ghosts(self, canvas: Canvas, pacer: Pacer, live: Live) -> None:
        view, vehicle = pacer.stage.view, live.run.world.vehicle
        tags: list[tuple[State, list[str]]] = []
        for number, ghost in live.ghosts.runs.items():
            pose = pacer.pose_in(live.ghosts.steps[number])
            if ghost is live.rival:
                draw_vehicle(canvas, view, vehicle, pose, INK.learner)
                draw_tag(canvas, view, vehicle, pose, live.folder.name)
            else:
                draw_ghost(canvas, view, vehicle, pose, INK.learner)
                if tags and abs(tags[-1][0].progress - pose.progress) < vehicle.length_m:
                    tags[-1][1].append(str(number))
                else:
                    tags.append((pose, [str(number)]))
        for pose, numbers in tags:
            noun = "rounds" if len(numbers) > 1 else "round"
            draw_tag(canvas, view, vehicle, pose, f"{noun} {', '.join(numbers)}")

    def draw_legend(self, canvas: Canvas, live: Live) -> None:
        if self._wanted and live.driver:
            box = Box(MARGIN, 332, SIDE, LEGEND_HEIGHT)
            canvas.panel(box)
            if self._shift:
                draw_legend(canvas, box._replace(x=box.x + 12))
            else:
                canvas.text("It is practising alone…", box.centre, 16, align="centre")

    def _survey(self, live: Live) -> Job:
        tracks, seed = (live.track.spec,), self._app.next_seed()
        job = Job(live.folder, live.rules.method, seed, "shift", tracks, round=live.round)
        self._app.background.submit(job)
        return job
