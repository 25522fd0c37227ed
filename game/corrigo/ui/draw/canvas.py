"""Anti-aliased drawing in layout units: the window is at least 1280 by 720 of them, y down.

OpenCV draws the shapes, because it places them between pixels and so they do not shimmer as the
view turns. `raster` fills the many small solids, and pygame draws text and panels. All three
work on the same memory.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, NamedTuple

import cv2
import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from corrigo.ui.draw import lettering, raster
from corrigo.ui.draw.theme import INK, Colour

LAYOUT = (1280, 720)
MIN_SIZE = (640, 360)
SUBPIXEL_BITS = 4
SMOOTH_FACES_BELOW = 1.4
SMALL_RADIUS = 7
"""A circle up to this size is drawn once, and then copied."""

Align = Literal["left", "centre", "right"]
# OpenCV's own small circles are diamonds.
_FINE_CIRCLE = np.array([(np.cos(a), np.sin(a)) for a in np.arange(60) * np.pi / 30])
_CIRCLE = _FINE_CIRCLE[::3]
_ANCHORS = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, by: float) -> Box:
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    def meets(self, other: Box) -> bool:
        return (
            self.x < other.right
            and other.x < self.right
            and self.y < other.bottom
            and other.y < self.bottom
        )

    def holds(self, point: tuple[float, float]) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom


class Canvas:
    def __init__(self, size: tuple[int, int]) -> None:
        self.pixels = np.zeros((size[1], size[0], 4), np.uint8)
        self.surface = _surface_over(self.pixels)
        self.scale = min(size[0] / LAYOUT[0], size[1] / LAYOUT[1])
        self.width, self.height = size[0] / self.scale, size[1] / self.scale
        self.density = 1.0
        """Pixels per window point, as 2 on a Retina screen. The mouse is reported in points."""
        self.key_names: dict[str, str] = {}
        """What hints call the keys that depend on the settings or the device."""
        self.hotspots: list[tuple[Box, str]] = []
        """The clickable boxes, each with the name of the key that a click there presses."""
        self.shakes = self.flashes = True
        self.said: list[str] = []
        """Every text drawn since the last `clear`, which is how tests read a screen."""

    def clear(self, colour: Colour) -> None:
        self.pixels.view(np.uint32).fill(int.from_bytes(_bgra(colour), "little"))
        self.said.clear()

    def dim(self, share: float) -> None:
        cv2.convertScaleAbs(self.pixels, self.pixels, 1 - share)

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        self.polygons([points], colour)

    def polygons(self, shapes: Iterable[ArrayLike], colour: Colour) -> None:
        """Fill many shapes. Where two overlap they cancel, so one inside another is a hole."""
        if fixed := self._fixed_point(shapes):
            cv2.fillPoly(self.pixels, fixed, _bgra(colour), cv2.LINE_AA, SUBPIXEL_BITS)

    def hulls(
        self, points: NDArray[np.float64], counts: ArrayLike, colours: ArrayLike, lines: int = 4
    ) -> None:
        """Split `points` by `counts`, and fill each group's convex hull in its colour, in order."""
        raster.code().fill_hulls(
            self.pixels.view(np.uint32)[..., 0],
            np.ascontiguousarray(points * self.scale),
            np.asarray(counts, np.int64),
            np.ascontiguousarray(colours, float).reshape(-1, 3),
            lines,
        )

    def faces(self, shapes: NDArray[np.float64], colours: ArrayLike) -> None:
        """Fill convex shapes that have the same number of corners, with one colour or one each."""
        count, corners, _ = shapes.shape
        inks = np.empty((count, 3))
        inks[:] = colours
        # Among many fine pixels, smoothing is hardly seen.
        lines = 3 if self.scale < SMOOTH_FACES_BELOW else 1
        self.hulls(shapes.reshape(-1, 2), np.full(count, corners), inks, lines)

    def glow(self, at: Iterable[float], radius: float, colour: Colour, squash: float = 1) -> None:
        """Add light that fades outwards. `squash` flattens it, for light on the ground."""
        # Sizes go in steps, so that a light that comes nearer is not made anew at every frame.
        pixels = round(1.08 ** round(np.log(max(radius * self.scale, 2)) / np.log(1.08)))
        light = _glow(min(pixels, 700), colour, squash)
        place = light.get_rect(center=[value * self.scale for value in at])
        self.surface.blit(light, place, special_flags=pygame.BLEND_RGB_ADD)

    def haze(self, colour: Colour) -> None:
        """Fade the top of the picture, which is the distance, into this colour."""
        self.surface.blit(_haze(self.surface.get_size(), colour))

    def paste(self, other: Canvas, at: tuple[float, float] = (0, 0)) -> None:
        self.surface.blit(other.surface, (round(at[0] * self.scale), round(at[1] * self.scale)))

    def discs(self, places: ArrayLike, radii: ArrayLike, colours: ArrayLike) -> None:
        rings = _CIRCLE * np.reshape(radii, (-1, 1, 1))
        self.faces(np.reshape(places, (-1, 1, 2)) + rings, colours)

    @contextmanager
    def translucent(self, box: Box, opacity: float) -> Iterator[None]:
        """What this block draws within the box lets what was there show through."""
        x, y, width, height = _rect(box, self.scale)
        area = self.pixels[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
        beneath = area.copy()
        yield
        if area.size:
            cv2.addWeighted(area, opacity, beneath, 1 - opacity, 0, area)

    @contextmanager
    def onto(self, screen: pygame.Surface) -> Iterator[None]:
        """Send what is drawn in this block to `screen`, straight into its memory if possible.

        That memory is freed when the window is resized, so no events may be read within.
        """
        pixels, ours = self.pixels, self.surface
        layouts = [(s.get_size(), s.get_pitch(), s.get_masks()[:3]) for s in (screen, ours)]
        if layouts[0] != layouts[1]:
            yield
            stretched = layouts[0][0][0] > layouts[1][0][0]
            screen.blit(pygame.transform.scale(ours, screen.get_size()) if stretched else ours)
            return
        self.pixels = np.asarray(screen.get_buffer()).reshape(pixels.shape)
        self.surface = _surface_over(self.pixels)
        try:
            yield
        finally:
            self.pixels, self.surface = pixels, ours

    def line(
        self, points: ArrayLike, colour: Colour, width: float = 1, closed: bool = False
    ) -> None:
        self.lines([points], colour, width, closed)

    def lines(
        self, lines: Iterable[ArrayLike], colour: Colour, width: float = 1, closed: bool = False
    ) -> None:
        if fixed := self._fixed_point(lines):
            # Rounded mostly down: a line of one pixel draws several times as fast as one of two.
            thickness = max(1, int(width * self.scale + 0.3))
            cv2.polylines(
                self.pixels, fixed, closed, _bgra(colour), thickness, cv2.LINE_AA, SUBPIXEL_BITS
            )

    def circle(self, at: Iterable[float], radius: float, colour: Colour, width: float = 0) -> None:
        """Draw a filled circle, or an outline if `width` is given."""
        if not width and radius <= SMALL_RADIUS:
            x, y = (value * self.scale for value in at)
            across = round(2 * radius * self.scale) + 1
            dot = _panel((across, across), colour, 1, across)
            self.surface.blit(dot, (round(x - across / 2), round(y - across / 2)))
            return
        outline = (_CIRCLE if radius * self.scale < 30 else _FINE_CIRCLE) * radius + tuple(at)
        if width:
            self.line(outline, colour, width, closed=True)
        else:
            self.polygon(outline, colour)

    def dots(self, places: ArrayLike, radius: float, colour: Colour) -> None:
        """Many small circles in one call."""
        self.polygons(np.asarray(places).reshape(-1, 1, 2) + _CIRCLE[::2] * radius, colour)

    def cross(self, at: Iterable[float], size: float, colour: Colour, width: float = 2) -> None:
        strokes = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]) * size + tuple(at)
        self.lines(strokes, colour, width)

    def panel(
        self, box: Box, colour: Colour = INK.panel, opacity: float = 0.86, radius: float = 12
    ) -> None:
        x, y, width, height = _rect(box, self.scale)
        if width and height:
            self.surface.blit(_panel((width, height), colour, opacity, radius * self.scale), (x, y))

    def bar(self, box: Box, colour: Colour) -> None:
        """A plain rectangle, for sizes that change at every frame."""
        self.surface.fill(colour, _rect(box, self.scale))

    def gauge(self, box: Box, share: float, colour: Colour = INK.text) -> None:
        self.bar(box, INK.raised)
        self.bar(box._replace(width=box.width * min(max(share, 0.0), 1.0)), colour)

    def border(self, colour: Colour, width: float) -> None:
        """Draw a border round the whole window."""
        for x, y in ((0, 0), (self.width - width, self.height - width)):
            self.bar(Box(0, y, self.width, width), colour)
            self.bar(Box(x, 0, width, self.height), colour)

    def picture(self, rgb: NDArray[np.uint8], box: Box) -> None:
        """Draw a picture stretched without smoothing, so that its pixels can be told apart."""
        x, y, width, height = (round(value * self.scale) for value in box)
        image = pygame.surfarray.make_surface(rgb.swapaxes(0, 1))
        self.surface.blit(pygame.transform.scale(image, (width, height)), (x, y))

    def text(
        self,
        text: str,
        at: tuple[float, float],
        size: float = 18,
        colour: Colour = INK.text,
        align: Align = "left",
        bold: bool = False,
        fit: float = 0,
    ) -> float:
        """Draw text vertically centred on `at`, cut short to `fit` if given. Return its width."""
        self.said.append(text)
        image = lettering.line(text, self._points(size), bold, colour, round(fit * self.scale))
        x = at[0] * self.scale - image.get_width() * _ANCHORS[align]
        self.surface.blit(image, (round(x), round(at[1] * self.scale - image.get_height() / 2)))
        return image.get_width() / self.scale

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        return lettering.line(text, self._points(size), bold, INK.text, 0).get_width() / self.scale

    def paragraph(
        self,
        text: str,
        box: Box,
        size: float = 18,
        colour: Colour = INK.muted,
        align: Align = "left",
    ) -> None:
        """Draw wrapped text from the top of `box`, cut off at its bottom."""
        self.said.append(text)
        image = self._wrapped(text, box.width, size, colour, align)
        area = (0, 0, image.get_width(), round(box.height * self.scale))
        self.surface.blit(image, (round(box.x * self.scale), round(box.y * self.scale)), area)

    def paragraph_height(self, text: str, width: float, size: float = 18) -> float:
        return self._wrapped(text, width, size, INK.muted, "left").get_height() / self.scale

    def _wrapped(
        self, text: str, width: float, size: float, colour: Colour, align: Align
    ) -> pygame.Surface:
        pixels = round(width * self.scale)
        return lettering.paragraph(text, self._points(size), colour, pixels, align == "centre")

    def _points(self, size: float) -> int:
        return max(4, round(size * self.scale))

    def _fixed_point(self, shapes: Iterable[ArrayLike]) -> list[NDArray[np.int32]]:
        unit = self.scale * 2**SUBPIXEL_BITS
        if isinstance(shapes, np.ndarray):
            return list((shapes * unit).astype(np.int32, order="C"))
        return [(np.asarray(shape) * unit).astype(np.int32, order="C") for shape in shapes]


def _surface_over(pixels: NDArray[np.uint8]) -> pygame.Surface:
    surface = pygame.image.frombuffer(pixels.data, (pixels.shape[1], pixels.shape[0]), "BGRA")
    surface.set_alpha(None)
    return surface


def _rect(box: Box, scale: float) -> tuple[int, int, int, int]:
    """Round a box's edges to whole pixels, so that boxes that touch still do."""
    x, y, width, height = box
    left, top = round(x * scale), round(y * scale)
    right, bottom = round((x + width) * scale), round((y + height) * scale)
    return left, top, max(right - left, 0), max(bottom - top, 0)


def _bgra(colour: Colour) -> tuple[int, int, int, int]:
    return colour.blue, colour.green, colour.red, 255


@lru_cache(maxsize=128)
def _panel(size: tuple[int, int], colour: Colour, opacity: float, radius: float) -> pygame.Surface:
    radius = min(radius, size[0] / 2, size[1] / 2)
    x, y = (np.abs(np.arange(n, dtype=np.float32) + 0.5 - n / 2) - (n / 2 - radius) for n in size)
    outside = np.hypot(x.clip(0)[:, None], y.clip(0)[None, :]) - radius
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill(colour)
    pygame.surfarray.pixels_alpha(surface)[:] = (0.5 - outside).clip(0, 1) * 255 * opacity
    return surface


@lru_cache(maxsize=96)
def _glow(radius: int, colour: Colour, squash: float) -> pygame.Surface:
    steps = np.linspace(-1, 1, 48) ** 2
    fall = (1 - np.sqrt(steps[:, None] + steps)).clip(0)[..., None]
    small = (fall * fall * (3 - 2 * fall) * _bgra(colour)).astype(np.uint8)
    size = 2 * radius, max(round(2 * radius * squash), 1)
    return _surface_over(np.asarray(cv2.resize(small, size), np.uint8))


@lru_cache(maxsize=4)
def _haze(size: tuple[int, int], colour: Colour) -> pygame.Surface:
    surface = pygame.Surface((size[0], size[1] * 2 // 5), pygame.SRCALPHA)
    surface.fill(colour)
    pygame.surfarray.pixels_alpha(surface)[:] = 190 * np.linspace(1, 0, surface.get_height()) ** 2.2
    return surface
