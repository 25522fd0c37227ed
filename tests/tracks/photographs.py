"""Drawings of a known road, and what a camera does to them."""

import cv2
import numpy as np
import shapely

WIDTH = 0.05
"""Of the road, as a share of the picture's long side."""
PENS = {"pencil": 0.005, "felt pen": 0.014}


def centre_line(size, bump=0.12):
    turns = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    radii = 1 + bump * np.cos(3 * turns + 1)
    across, down = 0.5 + 0.29 * radii * np.cos(turns), 0.375 + 0.2 * radii * np.sin(turns)
    return shapely.Polygon(np.column_stack([across, down]) * size)


def drawing(size, pen, bump=0.12):
    """How much of each pixel the ink covers. A pen draws two edges, and a marker one stroke."""
    cover, line = np.zeros((size * 3 // 4, size), np.uint8), centre_line(size, bump)
    thickness = {**PENS, "marker": WIDTH, "one line": PENS["pencil"]}[pen] * size
    offset = (WIDTH * size + thickness) / 2
    for ring in (line.buffer(offset), line.buffer(-offset)) if pen in PENS else (line,):
        stroke = shapely.get_rings(ring.exterior.buffer(thickness / 2 - 0.5))
        points = [(shapely.get_coordinates(each) * 16).astype(np.int32) for each in stroke]
        cv2.fillPoly(cover, points, 255, shift=4)
    return cover / np.float32(255)


def photograph(cover, light="even", darkness=0.6, paper="plain", noise=2, seed=0):
    rng, (rows, size) = np.random.default_rng(seed), cover.shape
    y, x = np.ogrid[: rows / size : rows * 1j, : 1 : size * 1j]
    sheet = (abs(x - 0.5 + 0.04 * (y - 0.375)) < 0.45) & (abs(y - 0.375 - 0.04 * (x - 0.5)) < 0.33)
    rim = (abs(x - 0.5 + 0.04 * (y - 0.375)) < 0.454) & (abs(y - 0.375 - 0.04 * (x - 0.5)) < 0.334)
    surface = {
        "plain": lambda: 225,
        "dark table": lambda: np.where(sheet, 225, 70),
        "wooden table": lambda: np.where(
            sheet, 225, 110 + 35 * np.sin(260 * y + 5 * np.sin(9 * x))
        ),
        "white table": lambda: np.where(sheet, 225, np.where(rim, 150, 215)),
        "squared": lambda: np.where((x * 30 % 1 < 0.06) | (y * 30 % 1 < 0.06), 195, 225),
    }[paper]()
    lit = {
        "even": lambda: 1,
        "gradient": lambda: 1 - 0.45 * x - 0.2 * y,
        "vignette": lambda: 1 - 1.6 * ((x - 0.5) ** 2 + (y - 0.375) ** 2),
        "hard shadow": lambda: np.where(x + 0.6 * y > rng.uniform(0.5, 0.9), 0.5, 1),
        "arm's shadow": lambda: np.where(abs(x - 0.3 * y - rng.uniform(0.2, 0.6)) < 0.08, 0.6, 1),
        "phone's shadow": lambda: np.where((abs(x - 0.55) < 0.13) & (y > 0.3), 0.6, 1),
    }[light]()
    grey = surface * (1 - darkness * cover) * lit + rng.normal(0, noise, cover.shape)
    return grey.clip(0, 255).astype(np.uint8)
