"""The camera sensor: a small picture of the track about the vehicle, turned the way it faces.

It is drawn from the state alone. It holds no HUD, no skid marks and not the vehicle itself, so
nothing in it tells the last action. Its colours are the same on every track.
"""

from typing import Annotated, Any, Self

import cv2
import numpy as np
from gymnasium import spaces
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.tracks.track import Floats
from corrigo.world.batch import Batch, Rows
from corrigo.world.physics import World
from corrigo.world.sensors.base import MOST_FEEL, Observation, Packed, Sensor
from corrigo.world.sensors.framing import ICE, OBSTACLE, ROAD
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

COLOURS = {ROAD: (150, 150, 150), ICE: (110, 215, 255), OBSTACLE: (255, 60, 0)}

OVERSAMPLE = 2
PATCH_PIXELS = 4
SUBPIXEL_BITS = 4
PICTURES_AT_ONCE = 32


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
    vehicles: bool = False

    @classmethod
    def on(cls, vehicle: Vehicle) -> Self:
        usual = cls(**vehicle.sensor_options.get(Camera.name, {}))
        return replace(usual, span_m=min(max(round(usual.span_m * vehicle.size, 2), 2.0), 500.0))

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

    def picture(self, world: World, state: State) -> NDArray[np.uint8]:
        return self.observe(world.track, world.vehicle, state).view.transpose(1, 2, 0)

    def views(self, batch: Batch, runs: Rows, facings: Floats) -> NDArray[np.uint8]:
        """Red, green and blue planes. What lies ahead is at the top."""
        cuts = range(PICTURES_AT_ONCE, len(runs), PICTURES_AT_ONCE)
        parts = zip(np.split(runs, cuts), np.split(facings, cuts), strict=True)
        return np.concatenate([self._draw(batch, *part) for part in parts]).transpose(0, 3, 1, 2)

    def _draw(self, batch: Batch, runs: Rows, facings: Floats) -> NDArray[np.uint8]:
        size, unit = self.pixels * OVERSAMPLE, 2**SUBPIXEL_BITS
        column, row = (size / 2 - 0.5) * unit, (size * (1 - self.behind) - 0.5) * unit
        points, shapes = batch.worlds[0].code.frame_pictures(
            batch.atlas, batch.states, batch.draws, runs, facings,
            self.span_m, size / self.span_m * unit, column, row,
        )  # fmt: skip
        large = np.zeros((len(runs), size, size, 3), np.uint8)
        for i, shows, first, end in shapes.tolist():
            cv2.fillPoly(large[i], [points[first:end]], COLOURS[shows], cv2.LINE_AA, SUBPIXEL_BITS)
        column_of_all = self.pixels, self.pixels * len(runs)
        small = cv2.resize(large.reshape(-1, size, 3), column_of_all, interpolation=cv2.INTER_AREA)
        return np.asarray(small, np.uint8).reshape(-1, self.pixels, self.pixels, 3)


class FineCamera(Camera, frozen=True, tag="camera64"):
    """The same view in 64 by 64 pixels. Many stock image networks need more than 32."""

    name = "camera64"
    about = "a finer picture; takes longest"

    pixels: Annotated[int, Meta(ge=8, le=128, multiple_of=8)] = 64
