"""The track as a keyboard player is given it."""

from corrigo.drivers.driver import SIGHT_M
from corrigo.world.obstacles import Placed, obstacles_near
from corrigo.world.physics import World
from corrigo.world.state import State


class Road:
    """Progress is metres along the centre line, and an offset is metres to the left of it."""

    def __init__(self, world: World) -> None:
        self.world, track = world, world.track
        self.vehicle, self.length = world.vehicle, track.length
        self.place, self.locate = track.place, track.locate
        self.half_width_at, self.grip_at = track.half_width_at, track.grip_at

    def obstacles(self, state: State) -> list[Placed]:
        """Those within 60 m times the track's size, in driving order."""
        return obstacles_near(self.world.track, state, SIGHT_M * self.world.track.size)
