"""Policies that drive beside a run, and touch nothing."""

from collections.abc import Mapping

from corrigo.drivers.actor import Actor
from corrigo.run.exam import alone
from corrigo.run.loop import Run
from corrigo.store.lines import Line, Rewound, Tick

OUT_OF_SIGHT_LENGTHS = 14


class Ghosts:
    """Listens to a run. Unless they race, one that falls out of sight rejoins it."""

    def __init__(self, run: Run, policies: Mapping[int, Actor], race: bool = False) -> None:
        self._run, self._race = run, race
        self.runs = {n: alone(policy, run.world, run.state) for n, policy in policies.items()}
        """By round."""

    def hear(self, line: Line) -> None:
        state, sight_m = self._run.state, OUT_OF_SIGHT_LENGTHS * self._run.world.vehicle.length_m
        for ghost in self.runs.values() if isinstance(line, Tick) else ():
            ghost.tick()
            if not self._race and abs(ghost.state.progress - state.progress) > sight_m:
                ghost.jump(Rewound(0, state))
