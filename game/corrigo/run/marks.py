"""The laps of a recording, as its own lines report them."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict

from corrigo.store.lines import Bumped, Failed, Lapped, Line, Rewound, Tick
from corrigo.world.referee import Lap


class Marks:
    def __init__(self) -> None:
        self.moments: dict[str, list[int]] = defaultdict(list)
        """The ticks, from 0, of each kind of failure, of "takeover", of "bump" and of "lap"."""
        self.ticks = 0
        self._last: Tick | None = None

    def add(self, line: Line) -> None:
        if isinstance(line, Tick):
            if line.takes_over(self._last):
                self.moments["takeover"].append(self.ticks)
            self.ticks, self._last = self.ticks + 1, line
        elif isinstance(line, Bumped):
            self.moments["bump"].append(self.ticks - 1)
        elif isinstance(line, Rewound):
            self._last = None
        elif isinstance(line, Failed | Lapped):
            self.moments[line.kind if isinstance(line, Failed) else "lap"].append(self.ticks - 1)

    def laps(self, at: int) -> list[Lap]:
        """The laps that were finished before this tick, and then the one under way."""
        ends = self.moments["lap"][: bisect_left(self.moments["lap"], at)]
        counted, laps = {kind: x for kind, x in self.moments.items() if kind != "lap"}, []
        for begin, end in zip([-1, *ends], [*ends, at - 1], strict=True):
            counts = {
                kind: bisect_right(x, end) - bisect_right(x, begin) for kind, x in counted.items()
            }
            laps.append(Lap(end - begin, Counter(counts)))
        return laps
