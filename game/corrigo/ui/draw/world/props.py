"""What stands beside a road, in each kind of world. Sizes are metres, and x faces the road."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from corrigo.ui.draw.theme import BLACK, WHITE, Colour, Look, Props
from corrigo.ui.draw.world.mesh import Mesh, block, lathe, ring, sheet

BARK, STEEL, SNOW = Colour(104, 74, 56), Colour(96, 104, 124), Colour(240, 246, 255)
CROWD = (Colour(240, 92, 92), Colour(250, 210, 90), Colour(90, 170, 240), Colour(245, 245, 245))
Maker = Callable[[Look], list[Mesh]]


def tree(look: Look, leaves: Colour | None = None) -> list[Mesh]:
    crown = lathe(ring(5, 2.0), leaves or look.prop, (1.2, 0.55), (2.7, 1), (4.3, 0.5))
    return [lathe(ring(3, 0.35), BARK, (0, 1), (1.5, 0)), crown]


def blossom(look: Look) -> list[Mesh]:
    return tree(look, look.accent)


def bush(look: Look) -> list[Mesh]:
    return [lathe(ring(5, 1.2), look.prop.mix(look.ground, 0.35), (0, 1), (1.0, 0.55))]


def pine(look: Look) -> list[Mesh]:
    tip = lathe(ring(5, 1.25), look.prop.mix(SNOW, 0.75), (2.9, 1), (5.6, 0))
    return [lathe(ring(5, 2.0), look.prop, (0.3, 1), (4.6, 0)), tip]


def rock(look: Look) -> list[Mesh]:
    return [lathe(ring(5, (1.8, 1.3)), look.rock, (0, 1), (1.3, 0.6))]


def cactus(look: Look) -> list[Mesh]:
    arm = [(0, 0, 1.3), (0, 1.1, 1.3), (0, 1.1, 1.8), (0, 0, 1.8)]
    hand = [(0, 0.7, 1.3), (0, 1.2, 1.4), (0, 1.2, 2.7), (0, 0.7, 2.7)]
    arms = sheet(
        np.array([arm, hand]) * np.array([(1, 1, 1), (1, -1, 0.75)])[:, None, None], look.prop
    )
    return [arms, block((0.6, 0.6), look.prop, (0, 3.4))]


def hay(look: Look) -> list[Mesh]:
    return [lathe(ring(6, 1.2), Colour(244, 204, 104), (0, 1), (1.3, 0.95), (2.2, 0))]


def house(length: float, walls: Colour, roof: Colour, windows: Colour) -> list[Mesh]:
    x, y = 2.6, length / 2
    slope = np.array([(x + 0.4, -y, 2.6), (x + 0.4, y, 2.6), (0, y, 4.8), (0, -y, 4.8)])
    gable = np.array([(x, y, 2.8), (-x, y, 2.8), (0, y, 4.7), (0, y, 4.7)])
    pane = np.array([(x, -0.6, 1), (x, 0.6, 1), (x, 0.6, 2.1), (x, -0.6, 2.1)])
    panes = [pane + np.array([0, along, 0]) for along in (-y / 2, y / 2)]
    return [
        block((2 * x, length), walls, (0, 2.8)),
        Mesh.of([*panes, *np.multiply(panes, (-1, -1, 1))], windows),
        Mesh.of([gable, gable * (-1, -1, 1)], walls),
        Mesh.of([slope, slope * (-1, -1, 1)], roof),
    ]


def barn(look: Look) -> list[Mesh]:
    return house(9, Colour(204, 70, 58), Colour(92, 84, 96), WHITE)


def cabin(look: Look) -> list[Mesh]:
    return house(7, Colour(134, 88, 62), SNOW, Colour(255, 236, 130))


def school(look: Look) -> list[Mesh]:
    return house(13, Colour(244, 228, 196), Colour(206, 96, 72), Colour(96, 160, 214))


def windmill(look: Look) -> list[Mesh]:
    blade = (
        np.array([0.3, 4.4, 4.4 + 1.1j, 1 + 0.9j])
        * np.exp(1j * (0.5 + np.arange(4) * np.pi / 2))[:, None]
    )
    sails = np.stack([np.full(blade.shape, 2.0), blade.real, blade.imag + 6.2], axis=-1)
    tower = lathe(ring(6, 2.3), Colour(246, 236, 214), (0, 1), (6, 0.62))
    return [tower, lathe(ring(6, 1.8), look.kerb, (6, 1), (8, 0)), sheet(sails, WHITE)]


def mesa(look: Look) -> list[Mesh]:
    outline = ring(7, (5.5, 7.5)) * np.array([1, 0.85, 1.05, 0.9, 1, 0.8, 1.1])[:, None]
    return [
        lathe(outline, look.rock, (0, 1), (2.2, 0.74)),
        lathe(outline, look.rock.mix(look.wall, 0.4), (2.2, 0.72), (3.4, 0.7)),
        lathe(outline, look.rock, (3.4, 0.7), (6.5, 0.62)),
    ]


def spire(look: Look) -> list[Mesh]:
    spots = (((-1.5, 1.5), 1.3, 4.5), ((0, 0), 1.9, 8), ((1.6, -1.4), 1.2, 3.6))
    return [
        lathe(ring(5, r, at), look.accent, (0, 1), (0.6 * z, 0.7), (z, 0)) for at, r, z in spots
    ]


def grandstand(look: Look) -> list[Mesh]:
    parts = []
    for tier in reversed(range(3)):
        x, z = 1.6 - 1.6 * tier, 0.9 * (tier + 1)
        parts.append(block((1.6, 15), look.wall.mix(STEEL, 0.35), (0, z), (x, 0)))
        for seat in range(5):
            spot = ring(4, 0.5, (x, 2.6 * (seat - 2) + 0.9 * (tier - 1)))
            parts.append(lathe(spot, CROWD[(seat * 3 + tier) % 4], (z, 0.9), (z + 1.1, 0.5)))
    return parts


def containers(look: Look) -> list[Mesh]:
    colours = Colour(214, 92, 60), Colour(56, 132, 196), Colour(236, 186, 66)
    return [
        block((2.5, 6), colours[0], (0, 2.4), (-1.4, 0.4)),
        block((2.5, 6), colours[1], (0, 2.4), (1.4, -0.3)),
        block((2.5, 6), colours[2], (2.4, 4.8), (-0.6, 0)),
    ]


def lamp(look: Look) -> list[Mesh]:
    post = lathe(ring(3, 0.16), STEEL.mix(BLACK, 0.3), (0, 1), (3.8, 1))
    return [post, lathe(ring(4, 0.5), Colour(255, 255, 214), (3.8, 1), (4.2, 0.5))]


def asteroid(look: Look) -> list[Mesh]:
    return [lathe(ring(5, (2.2, 1.7)), look.rock, (-9, 0.3), (-7.6, 1), (-6.2, 0.55))]


def planet(look: Look) -> list[Mesh]:
    latitudes = np.linspace(-0.5, np.pi / 2, 6)
    levels = [(7 * np.sin(at) - 24, round(float(np.cos(at)), 3)) for at in latitudes]
    inner, outer = (np.pad(ring(18, r), ((0, 0), (0, 1)), constant_values=-25) for r in (9, 11.5))
    hoop = np.stack([inner, outer, np.roll(outer, -1, 0), np.roll(inner, -1, 0)], axis=1)
    bands = (
        lathe(ring(12, 7), look.accent.mix(look.rock, 0.45 * (i % 2)), *levels[i : i + 2])
        for i in range(len(levels) - 1)
    )
    return [Mesh.of(hoop, look.prop.mix(look.ground, 0.4)), *bands]


class Surroundings(NamedTuple):
    scattered: tuple[Maker, ...]
    landmarks: tuple[Maker, ...]
    has_lamps: bool = False


SURROUNDINGS: dict[Props, Surroundings] = {
    "park": Surroundings((tree, tree, bush, blossom), (school,)),
    "farm": Surroundings((tree, blossom, hay, bush), (windmill, barn)),
    "pines": Surroundings((pine, pine, pine, rock), (cabin, spire), has_lamps=True),
    "canyon": Surroundings((rock, cactus, rock, bush), (mesa,)),
    "stars": Surroundings((asteroid,), (planet,)),
}
