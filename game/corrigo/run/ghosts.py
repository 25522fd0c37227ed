"""Policies that drive beside a run, and touch nothing."""

from collections.abc import Mapping

from corrigo.drivers.policy import Policy
from corrigo.run.exam import alone
from corrigo.run.loop import Run
from corrigo.store.lines import Line, Rewound, Tick

OUT_OF_SIGHT_LENGTHS = 14


class Ghosts:
    """Ticks each ghost along with a run. A ghost that gets out of sight rejoins the run."""

    def __init__(self, run: Run, policies: Mapping[int, Policy]) -> None:
        self._run = run
        self.runs = {n: alone(policy, run.world, run.state) for n, policy in policies.items()}
        """The ghosts' runs, by the number of their round."""
        self.steps = dict.fromkeys(policies, (run.state, run.state))
        """Where each was before and after the run's last tick."""
        self._ahead = False
        run.listeners.append(self.hear)

    def leave(self) -> None:
        self._run.listeners.remove(self.hear)

    def prepare(self) -> None:
        """Take the next tick, unless that is done. A frame with time to spare calls this early."""
        if not self._ahead:
            self._ahead = True
            for ghost in self.runs.values():
                ghost.tick()

    def hear(self, line: Line) -> None:
        if not isinstance(line, Tick):
            return
        self.prepare()
        self._ahead = False
        state, sight_m = self._run.state, OUT_OF_SIGHT_LENGTHS * self._run.world.vehicle.length_m
        for number, ghost in self.runs.items():
            if abs(ghost.state.progress - state.progress) > sight_m:
                ghost.jump(Rewound(0, state))
            self.steps[number] = ghost.last.state if ghost.last else ghost.state, ghost.state
