"""The teaching methods. Each is a rule for who has control while labels are collected."""

from collections.abc import Callable
from dataclasses import dataclass

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Scripted
from corrigo.names import MethodName
from corrigo.run.control import Mixture, Takeover
from corrigo.run.exam import alone
from corrigo.run.loop import Run
from corrigo.store.lines import Mode
from corrigo.world.physics import World
from corrigo.world.state import State


@dataclass(frozen=True)
class Stint:
    """One run's worth of a round."""

    world: World
    start: State
    teacher: Scripted
    policy: Policy
    beta: float


def bc(stint: Stint) -> tuple[Run, Mode]:
    """The teacher drives, and so labels only the states that the teacher reaches."""
    return alone(stint.teacher, stint.world, stint.start), "record"


def dagger(stint: Stint) -> tuple[Run, Mode]:
    """The policy drives, bar a share beta, and the teacher labels every state that it reaches."""
    world, start = stint.world, stint.start
    run = Run(
        world,
        start,
        Mixture(stint.beta, start.seed),
        policy=stint.policy.on(world.track),
        teacher=stint.teacher.driving(world.track, world.vehicle, start.seed),
        teacher_name=stint.teacher.name,
    )
    return run, "dagger"


def takeover(stint: Stint) -> tuple[Run, Mode]:
    """The policy drives until the teacher sees trouble and takes over, as in the window."""
    world, start = stint.world, stint.start
    run = Run(
        world,
        start,
        Takeover(),
        policy=stint.policy.on(world.track),
        teacher=stint.teacher.watching(world.track, world.vehicle, start.seed),
        teacher_name=stint.teacher.name,
    )
    return run, "correct"


METHODS: dict[MethodName, Callable[[Stint], tuple[Run, Mode]]] = {
    "bc": bc,
    "dagger": dagger,
    "takeover": takeover,
}
