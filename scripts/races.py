"""Watching a race from outside its rules: overlaps, and changes of place."""

import itertools

import shapely

from corrigo.career.race import Race
from corrigo.lab.runner import ResultRow
from corrigo.world.state import placed


class RaceWatch:
    def __init__(self, race: Race) -> None:
        self.race, self.overlap_m2, self.changes_of_place = race, 0.0, 0
        self._ticks = -1
        self._is_ahead = dict.fromkeys(itertools.combinations(race.order, 2), True)

    def look(self) -> bool:
        """Call this after each tick. Gives whether the race has moved on, and is the player's."""
        race, vehicle = self.race, self.race.own.run.world.vehicle
        if race.ticks == self._ticks:
            return False
        self._ticks = race.ticks
        for one, other in itertools.combinations(filter(race.is_on_track, race.vehicles), 2):
            a, b = one.run.state, other.run.state
            lead_m = a.progress - b.progress
            if race.is_solid and abs(a.x - b.x) + abs(a.y - b.y) < 2 * vehicle.length_m:
                first, second = (shapely.Polygon(placed(vehicle.outline(), x)) for x in (a, b))
                self.overlap_m2 = max(self.overlap_m2, (first & second).area)
            pair, lead_m = (
                ((one, other), lead_m)
                if (one, other) in self._is_ahead
                else ((other, one), -lead_m)
            )
            # A place has changed once the other is a whole length ahead.
            is_racing = pair in self._is_ahead and not any(map(race.has_stopped, pair))
            if is_racing and abs(lead_m) > vehicle.length_m:
                self.changes_of_place += self._is_ahead[pair] != (lead_m > 0)
                self._is_ahead[pair] = lead_m > 0
        return not race.has_stopped(race.own)

    def row(self) -> ResultRow:
        race, own = self.race, self.race.own
        return {
            "race_s": own.time_s,
            "place": race.place,
            "is_solid": race.is_solid,
            "failures_per_lap": own.failures / race.laps,
            "rivals_failures": sum(each.failures for each in race.racers) - own.failures,
            "bumps": own.bumps,
            "all_bumps": sum(each.bumps for each in race.racers) / 2,
            "changes_of_place": self.changes_of_place,
            "overlap_m2": self.overlap_m2,
        }
