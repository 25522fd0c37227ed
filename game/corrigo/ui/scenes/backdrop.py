"""What lies behind a menu: a vehicle that drives, a dark column, or a plain page."""

from corrigo.career.rivals import rivals_on
from corrigo.career.starters import Starter, starter_of
from corrigo.errors import UserError
from corrigo.names import VEHICLES
from corrigo.run.control import policy_drives
from corrigo.run.loop import Run
from corrigo.run.prediction import PredictedRollout
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.ui.app import Scene
from corrigo.ui.draw import raster
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.theme import BLACK, INK, PAINTS
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.pacer import Pacer
from corrigo.world.vehicles.base import Vehicle

COLUMN = 460
LEFT = 36
FADE_FRAMES = 20
INNER = COLUMN - 2 * LEFT


class Backdrop(Scene):
    """A screen behind which the learner drives. A rival stands in for an untrained learner."""

    _dimming = 0.0

    def stage(
        self,
        track: Track,
        store: LearnerStore | None,
        across: float = 0.68,
        vehicle: Vehicle | None = None,
    ) -> None:
        vehicle = vehicle or VEHICLES[track.spec.vehicle]()
        self.driver = _driver_of(store) or rivals_on(track, vehicle)[0]
        world, driver = self.driver.entered(track, vehicle)
        self.pacer = Pacer(Run(world, world.at_rest(0.0, 0), policy_drives, policy=driver), across)
        self.pacer.run.prediction, self.pacer.stage.is_calm = PredictedRollout(world), True
        self.pacer.stage.body = self.driver.body

    def update(self, dt: float) -> None:
        self.pacer.roll(dt)

    def idle(self, dt: float) -> None:
        self.pacer.roll(dt)

    def draw(self, canvas: Canvas) -> None:
        if not raster.is_ready():
            # The game has just been opened. Its menu works already, and the world soon fades in.
            canvas.clear(INK.panel)
            self._dimming = 1.0
            return
        stage, run = self.pacer.stage, self.pacer.run
        stage.draw(
            canvas, PAINTS[self.driver.paint], lambda: draw_intentions(canvas, stage.view, run)
        )
        if self._dimming > 0:
            canvas.dim(self._dimming)
            self._dimming -= 1 / FADE_FRAMES


def _driver_of(store: LearnerStore | None) -> Starter | None:
    try:
        return starter_of(store) if store else None
    except UserError, OSError:
        return None


def draw_column(canvas: Canvas) -> float:
    """Draw the dark strip that holds a menu, and give the y at which its layout begins."""
    canvas.panel(Box(-20, -20, COLUMN + 20, canvas.height + 40), opacity=0.94)
    return layout_top(canvas)


def draw_page(canvas: Canvas, title: str) -> tuple[float, float]:
    """Clear the window and draw a title. Give the x and y at which the page's layout begins."""
    canvas.clear(INK.panel.mix(BLACK, 0.25))
    left, top = (canvas.width - LAYOUT[0]) / 2 + LEFT, layout_top(canvas)
    canvas.text(title, (left, top + 50), 44, bold=True)
    return left, top


def layout_top(canvas: Canvas) -> float:
    return (canvas.height - LAYOUT[1]) / 2


def banner_box(canvas: Canvas) -> Box:
    return Box(COLUMN + 20, 16, canvas.width - COLUMN - 40, 64)


def draw_caption(canvas: Canvas, words: str, y: float) -> None:
    """Say who is driving, at the right edge."""
    width = canvas.measure(words, 17) + 28
    canvas.panel(box := Box(canvas.width - width - 20, y, width, 34))
    canvas.text(words, box.centre, 17, align="centre")
