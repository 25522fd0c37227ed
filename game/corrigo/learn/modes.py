"""The ways to play in the window: each method that it offers, and three that teach nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from corrigo.errors import unknown
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.names import METHODS
from corrigo.run.exam import alone
from corrigo.run.prediction import PredictedRollout

_DRIVING = (("← →", "{steer}"), ("↑ ↓", "{up_down}"), ("B", "back on track"))


@dataclass(frozen=True)
class Practise(BehaviourCloning):
    labels = None
    play = PlayMode(
        "practise",
        "Practise",
        "get the feel of it, unrecorded",
        "{how} Nothing is recorded.",
        _DRIVING,
        then="record",
        in_menu=False,
    )


@dataclass(frozen=True)
class Watch(Method):
    labels = None
    takes_input = False
    play = PlayMode("watch", "Watch", "it {drives} alone", hints=(), then="correct")

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        assert context.policy
        for world, start, seconds in context.turns():
            yield Episode(
                alone(context.policy, world, start, prediction=PredictedRollout(world)), seconds
            )


@dataclass(frozen=True)
class Racing(Practise):
    """This only puts the race in the menu. `career/race.py` has its rules."""

    needs_policy = True
    play = PlayMode("race", "Race", "you against it and four rivals")


def play_modes() -> dict[str, tuple[PlayMode, type[Method]]]:
    """By name, in the order of the menu."""
    offered: list[type[Method]] = [Practise, *(METHODS[name] for name in METHODS), Watch, Racing]
    return {method.play.name: (method.play, method) for method in offered if method.play}


def play_mode(name: str) -> tuple[PlayMode, type[Method]]:
    if name not in (modes := play_modes()):
        raise unknown("mode", name, modes)
    return modes[name]
