"""How each simulated player presses its keys, in the terms of the published logs of people."""

import itertools
from collections.abc import Sequence
from statistics import fmean, median

from corrigo.drivers.teachers import teacher_for
from corrigo.names import PLAYERS, VEHICLES
from corrigo.run.exam import alone, drive_laps, log_of
from corrigo.run.seeds import Stream
from corrigo.store.lines import Tick
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import world_of
from corrigo.world.referee import Score, score
from corrigo.world.state import TICK_S, Action, ticks

TRACKS = [f"wild:{seed}" for seed in range(201, 221)]


def drive(
    player: str, kind: str, tracks: Sequence[str] = TRACKS, laps: int = 3
) -> tuple[list[Action], Score]:
    """The player's keys at every tick of some laps alone, and its score."""
    vehicle, keys, referees = VEHICLES[kind](), list[Action](), []
    for i, name in enumerate(tracks):
        world = world_of(load_track(name, vehicle.terrain), vehicle)
        run = alone(teacher_for(player), world, world.at_rest(0, Stream.TEST.seed(i)))
        lines = log_of(run)
        drive_laps(run, laps)
        keys += [x.teacher for x in lines if isinstance(x, Tick) and x.teacher]
        referees.append(run.referee)
    return keys, score(referees, laps)


def statistics(keys: Sequence[Action]) -> dict[str, float]:
    runs = [(key, len(list(same))) for key, same in itertools.groupby(key for key, _ in keys)]
    presses = [length * TICK_S * 1000 for key, length in runs if key]
    reversals = sum(
        key != 0 and (then == -key or (not then and gap <= ticks(0.5) and after == -key))
        for (key, _), (then, gap), (after, _) in zip(runs, runs[1:], runs[2:], strict=False)
    )
    return {
        "Steering key down, %": 100 * fmean(key != 0 for key, _ in keys),
        "Median press, ms": median(presses),
        "Presses under 100 ms, %": 100 * fmean(ms < 99 for ms in presses),
        "Presses a second": len(presses) / len(keys) / TICK_S,
        "Opposite key next, %": 100 * reversals / len(presses),
        "Throttle held, %": 100 * fmean(throttle > 0 for _, throttle in keys),
    }


if __name__ == "__main__":
    for kind, player in itertools.product(VEHICLES, PLAYERS):
        keys, result = drive(player, kind)
        figures = ", ".join(f"{what} {value:.3g}" for what, value in statistics(keys).items())
        by_itself = f"{result.failures_per_lap:.2f} failures per lap, {result.mean_lap_s:.1f} s"
        print(f"{kind}, {player}: {by_itself}. {figures}", flush=True)
