"""A toy method: the learner drives the first second of each run, and the teacher the rest."""

from dataclasses import dataclass

from corrigo.learn.data.rules import DEMONSTRATIONS
from corrigo.learn.methods.base import Episode, Method, PlayMode
from corrigo.run.control import Handover


@dataclass(frozen=True)
class Relay(Method):
    name = "relay"
    labels = DEMONSTRATIONS
    play = PlayMode("relay", "Relay", "it starts, you {drive} on")

    def episodes(self, context):
        for world, start, seconds in context.turns():
            yield Episode(context.run(world, start, Handover(1.0)), seconds)
