"""One spell of teaching by a simulated player, as the game would give it."""

from dataclasses import replace

from corrigo.drivers.teachers import teacher_for
from corrigo.learn.config import Limits
from corrigo.learn.course import teach
from corrigo.learn.setup import Setup
from corrigo.names import METHODS


def sit(setup: Setup, method: str, player: str, seconds: float = 600, start_m: float = 0.0) -> None:
    """The player teaches until the time, the set of clips or the lap is over."""
    limits = Limits(laps=1, seconds=seconds, sets=1)
    teaching = replace(setup.teaching(METHODS[method]()), limits=limits, exam_laps=0)
    teach(setup.pupil(), teaching, teacher_for(player), starts={setup.track.spec: start_m})
