"""The compiled functions that Python calls. Each applies kernels to the rows of a batch.

`runs` lists the rows to work on. Arrays of actions and results have a row for each of those.
"""

import math
from collections.abc import MutableSequence, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from corrigo.kernels import dtype_of
from corrigo.tracks.lane import index, sample_at
from corrigo.world import chance
from corrigo.world.atlas import Atlas, Point, hazards_of, lane_of, plan_of
from corrigo.world.chance import FOR_START, FOR_TREMOR, HASHED_FROM, is_stale, uniform
from corrigo.world.contacts import spare_room
from corrigo.world.judging import Tally, begin, judge, note_placed
from corrigo.world.motion import NO_FAILURE, move, scatter, stand
from corrigo.world.obstacles import Hazards
from corrigo.world.overtaking import is_held_up, line_and_speed
from corrigo.world.sensors.casting import cast_at_edges, cast_at_obstacles
from corrigo.world.sensors.framing import (
    MOST_STRIP_POINTS,
    POINTS_PER_DISC,
    Frame,
    Polygons,
    frame_obstacles,
    frame_track,
)
from corrigo.world.sensors.vehicles import sense_others
from corrigo.world.state import TICK_S, OtherRow, StateRow, clip, quantize_action
from corrigo.world.traffic import ahead_m, drive_other, least_gap_m
from corrigo.world.vehicles.base import Vehicle

type States = Sequence[StateRow]
type Runs = Sequence[int]
type Table = Annotated[NDArray[Any], np.dtype("f8")]
type Others = Annotated[NDArray[Any], dtype_of(OtherRow)]
"""A row of other vehicles for each of the batch's runs."""
type Table32 = Annotated[NDArray[Any], np.dtype("f4")]


def step(
    vehicle: Vehicle, atlas: Atlas, states: States, draws: Table, actions: Table, in_still_air: bool
) -> int:
    """Apply these actions in turn to the first run, with no referee. Gives the last failure."""
    state, failure = states[0], NO_FAILURE
    lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[0])
    for i in range(len(actions)):
        action = actions[i, 0], actions[i, 1]
        failure = move(vehicle, atlas, lane, hazards, state, action, in_still_air)
    return failure


def tick(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    runs: Runs,
    tallies: Sequence[Tally],
    actions: Table,
    may_stall: bool,
) -> bool:
    """Move and judge the runs. Gives whether any has failed, ended a lap or outrun its draws."""
    has_news = False
    for i, run in enumerate(runs):
        state, tally = states[run], tallies[run]
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        action, laps = quantize_action((actions[i, 0], actions[i, 1])), int(tally.laps)
        judge(tally, state, move(vehicle, atlas, lane, hazards, state, action, False), may_stall)
        has_news |= tally.failure > 0 or int(tally.laps) > laps
        has_news |= is_stale(hazards.draws, lane, state)
    return has_news


def put_back(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    runs: Runs,
    tallies: Sequence[Tally],
    behind: bool,
) -> None:
    for run in runs:
        state = states[run]
        stand(vehicle, lane_of(atlas, state), hazards_of(atlas, state, draws[run]), state, behind)
        note_placed(tallies[run], state.progress)


def restart(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    runs: Runs,
    tallies: Sequence[Tally],
    anywhere: bool,
    varied: bool,
) -> None:
    """Begin each run's next episode, in any of the worlds, with the seed that follows its last."""
    for run in runs:
        state = states[run]
        state.seed = seed = chance.seed_after(state.seed)
        state.world = int(uniform(seed, FOR_START, 0) * len(atlas.worlds))
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        state.progress = uniform(seed, FOR_START, 1) * lane.length if anywhere else 0.0
        state.clock, state.grip, state.mass, state.gust = 0, 1.0, 1.0, 1.0
        chance.draw_by_hash(draws[run], seed, 0, len(hazards.obstacles))
        stand(vehicle, lane, hazards, state, False)
        if varied:
            how = (
                uniform(seed, FOR_START, 2),
                uniform(seed, FOR_START, 3),
                uniform(seed, FOR_START, 4),
            )
            scatter(vehicle, lane, plan_of(atlas, state), state, how)
        begin(tallies[run], state.progress, lane.length, atlas.worlds[state.world].pace_mps)


def expert(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    others: Others,
    runs: Runs,
    effort: float,
    actions: Table,
) -> None:
    for i, run in enumerate(runs):
        state = states[run]
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        plan, eased = plan_of(atlas, state), effort
        if others.shape[1]:
            line_m, most_mps = line_and_speed(vehicle, lane, hazards, state, others[run])
            hazards = Hazards(hazards.obstacles, hazards.gust_mps, hazards.draws, line_m)
            eased = min(effort, most_mps / plan[index(lane, state.progress)])
        actions[i, 0], actions[i, 1] = vehicle.expert_action(lane, hazards, plan, state, eased)


def drive_traffic(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    others: Others,
    runs: Runs,
    were_at_m: Sequence[float],
    passes: MutableSequence[int],
) -> None:
    """Advance the others of runs that have just moved on from `were_at_m`, and count passes."""
    for i, run in enumerate(runs):
        state = states[run]
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        for other in others[run]:
            if other.pace:
                before_m = ahead_m(lane, were_at_m[i], other.progress)
                drive_other(
                    vehicle, lane, hazards, plan_of(atlas, state), state, others[run], other
                )
                after_m = other.progress - state.progress
                if abs(after_m - before_m) < lane.length / 2:
                    passes[i] += int(before_m > 0) - int(after_m > 0)


def gaps_to_others(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    others: Others,
    runs: Runs,
    gaps_m: MutableSequence[float],
) -> None:
    for i, run in enumerate(runs):
        gaps_m[i] = least_gap_m(vehicle, lane_of(atlas, states[run]), states[run], others[run])


def held_up(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    draws: Table,
    others: Others,
    runs: Runs,
    found: MutableSequence[bool],
) -> None:
    for i, run in enumerate(runs):
        state = states[run]
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        found[i] = is_held_up(vehicle, lane, hazards, state, others[run])


def feel_others(
    vehicle: Vehicle, atlas: Atlas, states: States, others: Others, runs: Runs, inputs: Table32
) -> None:
    for i, run in enumerate(runs):
        sense_others(vehicle, lane_of(atlas, states[run]), states[run], others[run], inputs[i])


def feel(
    vehicle: Vehicle,
    atlas: Atlas,
    states: States,
    runs: Runs,
    grip_probes_m: Sequence[float],
    feels: Table32,
    facings: MutableSequence[float],
) -> None:
    """Write what each vehicle feels, then the grip at each probe, and which way it faces."""
    for i, run in enumerate(runs):
        state = states[run]
        lane = lane_of(atlas, state)
        felt, facings[i] = vehicle.feel(lane, state), vehicle.facing(state)
        for j, value in enumerate(felt):
            feels[i, j] = value
        for j, probe_m in enumerate(grip_probes_m):
            feels[i, len(felt) + j] = sample_at(lane, state.progress + probe_m).grip


def cast_rays(
    atlas: Atlas,
    states: States,
    draws: Table,
    runs: Runs,
    facings: Sequence[float],
    fan: Sequence[Point],
    nearest_m: float,
    reach_m: float,
    distances_m: Table32,
) -> None:
    """Write the distance along each of the fan's first rays. Any others only complete its turn."""
    rays: Any = np.empty_like(fan)
    found_m: Any = np.empty(len(fan))
    for i, run in enumerate(runs):
        state, cos, sin = states[run], math.cos(facings[i]), math.sin(facings[i])
        for j, ray in enumerate(fan):
            rays[j].x, rays[j].y = ray.x * cos - ray.y * sin, ray.x * sin + ray.y * cos
            found_m[j] = reach_m
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        cast_at_edges(atlas, lane, state, rays, reach_m, found_m)
        cast_at_obstacles(lane, hazards, state, rays, reach_m, found_m)
        for j in range(distances_m.shape[1]):
            distances_m[i, j] = max(found_m[j], nearest_m)


def frame_pictures(
    atlas: Atlas,
    states: States,
    draws: Table,
    runs: Runs,
    facings: Sequence[float],
    span_m: float,
    zoom: float,
    column: float,
    row: float,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The `points` and `shapes` of `Polygons`, for pictures with the vehicle at this place."""
    most = 0
    for run in runs:
        most += MOST_STRIP_POINTS + POINTS_PER_DISC * atlas.worlds[states[run].world].obstacles
    found = Polygons(
        np.empty((most, 2), np.int32), np.empty((most // 4, 4), np.int64), np.zeros(2, np.int64)
    )
    for i, run in enumerate(runs):
        state, cos, sin = states[run], math.cos(facings[i]) * zoom, math.sin(facings[i]) * zoom
        lane, frame = lane_of(atlas, state), Frame(state.x, state.y, column, row, cos, sin)
        frame_track(atlas, lane, state, span_m, frame, i, found)
        frame_obstacles(lane, hazards_of(atlas, state, draws[run]), state, span_m, frame, i, found)
    return found.points, found.shapes[: found.counts[1]]


def spare_rooms(
    atlas: Atlas, states: States, draws: Table, runs: Runs, rooms_m: MutableSequence[float]
) -> None:
    for i, run in enumerate(runs):
        state = states[run]
        lane, hazards = lane_of(atlas, state), hazards_of(atlas, state, draws[run])
        rooms_m[i] = spare_room(atlas, lane, hazards, state)


def redraw(atlas: Atlas, states: States, draws: Table, for_python: MutableSequence[int]) -> int:
    """Draw the stale rows again. Those that only Python can draw are listed, and counted."""
    count = 0
    for run, state in enumerate(states):
        lane, world = lane_of(atlas, state), atlas.worlds[state.world]
        if is_stale(draws[run], lane, state):
            if state.seed < HASHED_FROM and (world.obstacles or world.gust_mps):
                for_python[count], count = run, count + 1
            else:
                lap = math.floor(state.progress / lane.length)
                chance.draw_by_hash(draws[run], state.seed, lap, world.obstacles)
    return count


def tremble(
    states: States, runs: Runs, tremors: Table, spread: float, drift_s: float, actions: Table
) -> None:
    """Add drifting noise to the actions. `tremors` keeps each run's, and is NaN at first."""
    keep = math.exp(-TICK_S / drift_s)
    for i, run in enumerate(runs):
        for axis in range(2):
            drawn = uniform(states[run].seed, FOR_TREMOR, 2 * states[run].clock + axis)
            fresh, last = (drawn - 0.5) * math.sqrt(12) * spread, tremors[run, axis]
            now = fresh if math.isnan(last) else keep * last + math.sqrt(1 - keep**2) * fresh
            tremors[run, axis] = now
            actions[i, axis] = clip(actions[i, axis]) + now


FOR_EACH_VEHICLE = (
    step, tick, put_back, restart, expert, feel,
    drive_traffic, gaps_to_others, held_up, feel_others,
)  # fmt: skip
FOR_ALL_VEHICLES = cast_rays, frame_pictures, spare_rooms, redraw, tremble
