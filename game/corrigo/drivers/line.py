"""The line that teachers follow: the centre line, bent round each obstacle."""

from corrigo.tracks.track import Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.state import State, clip


def wanted_offset(
    track: Track, state: State, progress: float, berth_m: float, lead_m: float
) -> float:
    """Where to be across the track at `progress`, passing obstacles `berth_m` from their edges.

    The swerve is complete `lead_m` before an obstacle. It goes to the side that the vehicle is
    already on if there is room, so from dead ahead it may go either way, as a person does.
    """
    if not track.spec.obstacles:
        return 0.0
    for obstacle in obstacles_near(track, state, 4 * lead_m):
        if obstacle.progress + obstacle.radius < state.progress:
            continue
        share = min(2 - (obstacle.progress - obstacle.radius - progress) / lead_m, 1.0)
        if share <= 0:
            break
        _, offset = track.locate(state.x, state.y, state.progress)
        side = 1 if offset > obstacle.offset else -1
        edge = track.half_width_at(obstacle.progress)
        if edge - side * obstacle.offset - obstacle.radius < 1.5 * berth_m:
            side = -1 if obstacle.offset > 0 else 1
        room = edge - side * obstacle.offset - obstacle.radius
        beside = obstacle.offset + side * (obstacle.radius + min(berth_m, room / 2))
        return clip(share * side * max(side * beside, 0.0), edge)
    return 0.0
