"""A screen with a vehicle driving behind it."""

import contextlib

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import Expert, Teacher
from corrigo.errors import UserError
from corrigo.learn.live import Setup
from corrigo.run.exam import alone
from corrigo.ui.app import Scene
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.pacer import Pacer
from corrigo.world.physics import World

COLUMN = 480


class Backdrop(Scene):
    """The learner drives, or `expert` in grey until the learner can."""

    def stage(self, setup: Setup, across: float = 0.5) -> None:
        driver: Policy | Teacher = Expert()
        with contextlib.suppress(UserError, OSError):
            if best := setup.store.read().best:
                driver = load_policy(setup.store, best)
        world = World(setup.track, setup.config.vehicle)
        self.pacer = Pacer(alone(driver, world, world.at_rest(0.0, 0)), across)

    def update(self, dt: float) -> None:
        self.pacer.roll(dt)

    def idle(self, dt: float) -> None:
        self.pacer.roll(dt)

    def draw(self, canvas: Canvas) -> None:
        self.pacer.stage.draw(canvas, INK.learner if self.pacer.run.policy else INK.muted)


def draw_column(canvas: Canvas) -> float:
    """Draw the dark strip that holds a menu, and give the y at which its layout begins."""
    canvas.panel(Box(-20, -20, COLUMN + 20, canvas.height + 40), opacity=0.93)
    return (canvas.height - 720) / 2
