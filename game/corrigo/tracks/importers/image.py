"""Reading a picture's file, and the arrays that a picture becomes."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from corrigo.errors import UserError
from corrigo.tracks.importers.outline import read_within

Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

MAX_BYTES = 100_000_000
MAX_PIXELS = 50_000_000


def read_image(path: Path) -> Pixels:
    """Blue, green, red and alpha, the way up that it was taken. Transparent pixels are all 0."""
    data = read_within(path, MAX_BYTES)
    try:
        # Only the header is read here: a small file can hold a huge picture.
        with PIL.Image.open(path, formats=("PNG", "PPM", "JPEG", "BMP")) as header:
            pixels, has_alpha = header.width * header.height, header.has_transparency_data
    except PIL.Image.DecompressionBombError:
        pixels, has_alpha = MAX_PIXELS + 1, False
    except OSError, ValueError:
        raise UserError(f"{path.name} is not a PNG, PGM, JPEG or BMP picture") from None
    if pixels > MAX_PIXELS:
        raise UserError(f"a picture may have at most {MAX_PIXELS:,} pixels")
    # OpenCV either keeps the alpha channel, or turns the picture as its EXIF data say.
    flags = cv2.IMREAD_UNCHANGED if has_alpha else cv2.IMREAD_COLOR
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if image is None:
        raise UserError(f"{path.name} is damaged")
    image = cv2.convertScaleAbs(image, alpha=1 / 257 if image.dtype == np.uint16 else 1)
    image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA)
    opaque = image[..., 3:] >= 128
    image[..., 3] = 255
    return np.asarray(image * opaque, np.uint8)


def distance_into(mask: Mask) -> NDArray[np.float32]:
    distances = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distances, np.float32)
