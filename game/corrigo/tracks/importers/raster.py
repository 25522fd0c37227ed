"""From a mask of free pixels to the loop that runs round its one island."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, map_coordinates

from corrigo.errors import UserError
from corrigo.tracks.importers.outline import evenly, read_within
from corrigo.tracks.polyline import steps_of
from corrigo.tracks.track import Floats

Mask = NDArray[np.bool_]

MAX_BYTES = 100_000_000
MAX_PIXELS = 50_000_000
REGIONS_TRIED = 6
GAP_SHARE = 0.25
"""A way through that is narrower than this share of the road is a gap in a wall, and is closed."""
SPECK_WIDTHS = 2.0
"""What is smaller than this many road widths across is a speck on the road, not an island."""
LEAST_WIDTHS_A_LAP = 8.0
PINHOLE_PIXELS = 3
LEAST_SHARE_USED = 0.4


class Loop(NamedTuple):
    """The centre line as (column, row), and the half-width along it, both in pixels."""

    line: Floats
    halves: Floats

    @property
    def widths_a_lap(self) -> float:
        return float(steps_of(self.line).sum() / (2 * np.median(self.halves)))


def read_image(path: Path) -> NDArray[np.float32]:
    """Shape (rows, columns, 3) from 0 to 255, and NaN where it is transparent."""
    data = read_within(path, MAX_BYTES)
    try:
        # Only the header is read here: a small file can hold a huge picture.
        with PIL.Image.open(path, formats=("PNG", "PPM", "JPEG", "BMP")) as header:
            pixels = header.width * header.height
    except PIL.Image.DecompressionBombError:
        pixels = MAX_PIXELS + 1
    except (OSError, ValueError):
        raise UserError(f"{path.name} is not a PNG, PGM, JPEG or BMP picture") from None
    if pixels > MAX_PIXELS:
        raise UserError(f"a picture may have at most {MAX_PIXELS:,} pixels")
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise UserError(f"{path.name} is damaged")
    channels = np.atleast_3d(image) * np.float32(255 / (65535 if image.dtype == np.uint16 else 255))
    if channels.shape[2] == 4:
        channels[channels[..., 3] < 128] = np.nan
    return np.asarray(channels[..., :3], np.float32)


def find_loops(free: Mask) -> list[Loop]:
    """Find the loops, largest region first. If there are none, thicken the walls and retry."""
    if loops := _loops(free):
        return loops
    if loops := _loops(_distance_into(free) > PINHOLE_PIXELS):
        return [Loop(line, halves + PINHOLE_PIXELS) for line, halves in loops]
    raise UserError(
        "it shows no closed road round an island, so it is not a track. "
        "Has a wall a gap, or does a line cross the road?"
    )


def _loops(free: Mask) -> list[Loop]:
    _, regions, stats, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
    rim, loops = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]]), []
    for region in (np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:REGIONS_TRIED] + 1).tolist():
        x, y, width, height, _ = stats[region]
        surrounds_everything = np.mean(rim == region) > 0.5
        mask = np.pad(regions[y : y + height, x : x + width] == region, 1)
        if not surrounds_everything and (loop := _loop_in(mask)):
            loops.append(loop._replace(line=loop.line + np.array([x - 1, y - 1])))
    return loops


def _loop_in(region: Mask) -> Loop | None:
    room = _distance_into(region)
    ridge = room[(room >= cv2.dilate(room, np.ones((3, 3), np.uint8))) & region]
    half = float(np.sqrt(np.average(ridge**2, weights=ridge)))
    road = (_distance_into(room <= GAP_SHARE * half) <= GAP_SHARE * half + 1) & region
    count, walls, stats, _ = cv2.connectedComponentsWithStats((~road).view(np.uint8))
    across = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
    outside = walls[0, 0]
    holes = sorted((n for n in range(1, count) if n != outside), key=lambda n: -across[n])
    if not holes:
        return None
    if sum(across[n] > SPECK_WIDTHS * 2 * half for n in holes) > 1:
        raise UserError(
            "its road runs round more than one island, so the lap is unclear. "
            "Close the inner wall's gaps, and remove other ways round and lines across the road"
        )
    to_island, to_outside = (_distance_into(walls != wall) for wall in (holes[0], outside))
    inner = (to_island < to_outside).view(np.uint8)
    contour = max(cv2.findContours(inner, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    (line,) = evenly(contour[:, 0].astype(float), 1.0)
    line = gaussian_filter1d(line, max(half / 3, 1.5), axis=0, mode="wrap")
    halves = map_coordinates((to_island + to_outside - 1) / 2, line.T[::-1], order=1).clip(0.5)
    length, width = steps_of(line).sum(), 2 * np.median(halves)
    is_track = (
        length > LEAST_WIDTHS_A_LAP * width and length * width > LEAST_SHARE_USED * road.sum()
    )
    return Loop(line, halves.astype(float)) if is_track else None


def _distance_into(mask: Mask) -> NDArray[np.float32]:
    distances = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distances, np.float32)
