"""Bumps between vehicles. pymunk solves each in a fresh space, so nothing is remembered.

A contact is solved just before it happens, with the bodies where they would be a tick later. So
they bounce without ever sinking into one another.
"""

from collections.abc import Sequence
from typing import Any

import pymunk

from corrigo.world.state import MOST_RATE, TICK_S, clip, quantize
from corrigo.world.vehicles.base import Vehicle

SKIN_WIDTHS = 0.04
"""Each body is this much larger all round, which allows for what a tick's acceleration adds."""
ELASTICITY, FRICTION = 0.55, 0.2
"""Each body has these values. For a contact, pymunk multiplies those of the two bodies."""
INERTIA = 4.0
"""A bump turns a vehicle as if it had this multiple of its moment, because its tyres resist."""
INSTANT_S = 1e-6
"""A step this short gives the new velocities, and moves nothing."""


def solve(vehicle: Vehicle, rows: Sequence[Any]) -> list[float]:
    """Change these rows of states by their contacts. Gives each one's change of speed, in m/s.

    The result does not depend on the order of the rows, so all runs of a race agree on it.
    """
    before = [row.item()[:6] for row in rows]
    space, bodies = pymunk.Space(), dict[int, pymunk.Body]()
    space.collision_bias = space.collision_slop = 0.0
    for i in sorted(range(len(rows)), key=before.__getitem__):
        bodies[i] = body = pymunk.Body(1.0, INERTIA * vehicle.gyration_m**2)
        body.position, body.angle = before[i][:2], before[i][2]
        shape = pymunk.Poly(body, vehicle.outline(), None, SKIN_WIDTHS * vehicle.width_m)
        shape.elasticity, shape.friction = ELASTICITY, FRICTION
        space.add(body, shape)
    # At rest, a first step finds any overlap, and a second pushes the bodies out of it.
    space.step(INSTANT_S)
    space.step(INSTANT_S)
    for i, body in bodies.items():
        row, (vx, vy, spin) = rows[i], before[i][3:]
        row["x"], row["y"], row["angle"] = map(quantize, (*body.position, body.angle))
        body.velocity, body.angular_velocity = (vx, vy), spin
        body.position += body.velocity * TICK_S
        body.angle += spin * TICK_S
    space.step(INSTANT_S)
    for i, body in bodies.items():
        row, rates = rows[i], (*body.velocity, body.angular_velocity)
        row["vx"], row["vy"], row["spin"] = (quantize(clip(x, MOST_RATE)) for x in rates)
    return [abs(bodies[i].velocity - was[3:5]) for i, was in enumerate(before)]
