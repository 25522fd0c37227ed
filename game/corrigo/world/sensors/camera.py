"""The camera sensor: a small picture of the track about the vehicle, turned the way it faces.

It is drawn from the state alone. It holds no HUD, no skid marks and not the vehicle itself, so
nothing in it tells the last action. Its colours are the same on every track.
"""

import math
from functools import lru_cache
from typing import Annotated, Any, Self

import cv2
import numpy as np
from gymnasium import spaces
from msgspec import Meta, Struct
from numpy.typing import NDArray

from corrigo.tracks.polyline import spans_of
from corrigo.tracks.track import Floats, Track
from corrigo.world.obstacles import obstacles_near
from corrigo.world.sensors.base import MOST_FEEL, Observation, Packed, Sensor
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

ROAD = (150, 150, 150)
ICE = (110, 215, 255)
OBSTACLE = (255, 60, 0)

OVERSAMPLE = 2
PATCH_PIXELS = 4
SUBPIXEL_BITS = 4
TRACK_PER_SPAN = 1.4
POINTS_PER_EDGE = 60


class Camera(
    Struct, Sensor, frozen=True, tag="camera", tag_field="name", forbid_unknown_fields=True
):
    """`span_m` is the picture's side. The vehicle is `behind` that share of it from the bottom."""

    name = "camera"
    about = "a tiny picture; takes longer"
    is_picture = True
    default_model = "cnn"

    version: int = 1
    pixels: Annotated[int, Meta(ge=8, le=128, multiple_of=8)] = 32
    span_m: Annotated[float, Meta(ge=2, le=500)] = 40.0
    behind: Annotated[float, Meta(ge=0, le=1)] = 0.1

    @property
    def shape(self) -> tuple[int, ...]:
        return 3, self.pixels, self.pixels

    def pack(self, observation: Observation) -> Packed:
        image = np.ascontiguousarray(np.moveaxis(observation.view, -3, -1), np.uint8)
        return {"image": image, "feel": observation.feel}

    def model_inputs(self, batch: Any) -> dict[str, NDArray[Any]]:
        return {"image": np.asarray(batch["image"], "B"), "feel": np.asarray(batch["feel"], "f")}

    def space(self, vehicle: Vehicle) -> spaces.Space[Any]:
        feel = np.full(len(self.feel_mirror(vehicle)), MOST_FEEL, np.float32)
        image = spaces.Box(0, 255, (self.pixels, self.pixels, 3), np.uint8)
        return spaces.Dict(image=image, feel=spaces.Box(-feel, feel))

    def parts(self) -> NDArray[np.bool_]:
        """Square patches of pixels, row after row."""
        side = self.pixels // PATCH_PIXELS
        patches = np.eye(side * side, dtype=bool).reshape(-1, 1, side, side)
        return patches.repeat(PATCH_PIXELS, axis=2).repeat(PATCH_PIXELS, axis=3)

    def picture(self, track: Track, state: State, facing: float) -> NDArray[np.uint8]:
        return self.view(track, state, facing).transpose(1, 2, 0)

    def view(self, track: Track, state: State, facing: float) -> NDArray[np.uint8]:
        """Red, green and blue planes. What lies ahead is at the top."""
        size, unit = self.pixels * OVERSAMPLE, 2**SUBPIXEL_BITS
        zoom = size / self.span_m * unit
        cos, sin = math.cos(facing) * zoom, math.sin(facing) * zoom
        turn = np.array([[sin, -cos], [-cos, -sin]])
        anchor = np.array([size / 2 - 0.5, size * (1 - self.behind) - 0.5]) * unit
        shift = anchor - np.array([state.x, state.y]) @ turn

        def fill(points: NDArray[np.int32], colour: tuple[int, int, int]) -> None:
            cv2.fillPoly(picture, [points], colour, cv2.LINE_AA, SUBPIXEL_BITS)

        picture = np.zeros((size, size, 3), np.uint8)
        edges, icy, step, count = _strip(track, self.span_m * TRACK_PER_SPAN)
        # Whole steps, so that the same points are drawn from one tick to the next.
        first = track.index(state.progress) // step
        if track.crossings:
            back, ahead = track.sight(first * step, count // 2 * step)
            first, count = first + count // 2 - back // step, back // step + ahead // step + 1
        left, right = (edges[:, first : first + count] @ turn + shift).astype(np.int32)
        fill(np.concatenate([left, right[::-1]]), ROAD)
        if track.spec.ice:
            for begin, end in spans_of(icy[first : first + count]):
                fill(np.concatenate([left[begin : end + 1], right[begin : end + 1][::-1]]), ICE)
        for obstacle in obstacles_near(track, state, self.span_m):
            fill(
                ((_ROUND * obstacle.radius + obstacle[-2:]) @ turn + shift).astype(np.int32),
                OBSTACLE,
            )
        small = cv2.resize(picture, (self.pixels, self.pixels), interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(small.transpose(2, 0, 1), np.uint8)


class FineCamera(Camera, frozen=True, tag="camera64"):
    """The same view in 64 by 64 pixels. Many stock image networks need more than 32."""

    name = "camera64"
    about = "a finer picture; takes longest"

    pixels: Annotated[int, Meta(ge=8, le=128, multiple_of=8)] = 64

    @classmethod
    def on(cls, vehicle: Vehicle) -> Self:
        return cls(**vehicle.sensor_options.get(Camera.name, {}))


_ROUND = np.array([(math.cos(math.tau * i / 12), math.sin(math.tau * i / 12)) for i in range(12)])


@lru_cache(maxsize=16)
def _strip(track: Track, each_way_m: float) -> tuple[Floats, NDArray[np.bool_], int, int]:
    """Every `step`th sample, padded so that those in sight of the ith are i to i + count."""
    each_way = min(math.ceil(each_way_m / track.spacing), track.samples // 2 - 2)
    step = math.ceil(2 * each_way / POINTS_PER_EDGE)
    steps = each_way // step
    rows = np.arange(-steps, track.samples // step + steps + 1) * step % track.samples
    return (
        np.stack([track.left[rows], track.right[rows]]),
        track.grip[rows] < 1,
        step,
        2 * steps + 1,
    )
