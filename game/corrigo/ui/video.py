"""Writing a recording as a moving picture. It needs no display."""

import itertools
import math
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import cv2
import pygame
from cv2.typing import MatLike

from corrigo.errors import UserError
from corrigo.learn.data.timeline import Timeline
from corrigo.store.atomic import new_file
from corrigo.ui.draw.canvas import LAYOUT, Box, Canvas
from corrigo.ui.draw.replay import ReplayPlayer
from corrigo.world.state import TICK_S, TICKS_PER_S

SUFFIXES = (".webm", ".gif", ".webp")
BITS_PER_S = 2_000_000
ANIMATION_SIZE = (800, 450)
ANIMATION_MAX_S = 120
ANIMATION_MAX_FRAMES = 500
"""An animation is encoded from memory all at once, so a long one has fewer frames a second."""


def film(timeline: Timeline, path: Path, first: int, end: int) -> Generator[float]:
    """Write the video, yielding the share done after each frame. Closing early leaves no file."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path}: a video's name must end in {', '.join(SUFFIXES)}.")
    if end <= first:
        raise UserError(
            f"That stretch is empty: the recording lasts {len(timeline.ticks) * TICK_S:.1f} s."
        )
    if suffix != ".webm" and (end - first) * TICK_S > ANIMATION_MAX_S:
        raise UserError(f"A {suffix} lasts at most {ANIMATION_MAX_S} s. Choose less, or use .webm.")
    step = 1 if suffix == ".webm" else max(2, math.ceil((end - first) / ANIMATION_MAX_FRAMES))
    count = math.ceil((end - first) / step)
    frames = _frames(ReplayPlayer(timeline, first), count, step)
    with new_file(path) as draft:
        draft.touch()
        writing = _webm(frames, draft) if suffix == ".webm" else _animation(frames, step, draft)
        try:
            yield from (done / count for done in writing)
        finally:
            writing.close()


def _frames(player: ReplayPlayer, count: int, step: int) -> Iterator[MatLike]:
    pygame.font.init()
    canvas = Canvas(LAYOUT)
    for _ in range(count):
        player.draw(canvas)
        strip = Box(canvas.width / 2 - 360, canvas.height - 46, 720, 38)
        canvas.panel(strip)
        player.draw_strip(canvas, Box(strip.x + 20, strip.y + 4, 680, strip.height))
        yield canvas.pixels
        player.play(step * TICK_S)


def _webm(frames: Iterator[MatLike], path: Path) -> Generator[int]:
    # OpenCV can write WebM too, but only with settings that take eight times as long.
    import av

    with path.open("wb") as file, av.open(file, "w", "webm") as video:
        stream = video.add_stream("libvpx", TICKS_PER_S, {"deadline": "realtime", "cpu-used": "-8"})
        assert isinstance(stream, av.VideoStream)
        (stream.width, stream.height), stream.bit_rate = LAYOUT, BITS_PER_S
        for done, frame in enumerate(frames, 1):
            planes = cv2.cvtColor(frame, cv2.COLOR_BGRA2YUV_I420).astype("uint8", copy=False)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            yield done
        video.mux(stream.encode())


def _animation(frames: Iterator[MatLike], step: int, path: Path) -> Generator[int]:
    small = []
    for frame in frames:
        shrunk = cv2.resize(frame, ANIMATION_SIZE, interpolation=cv2.INTER_AREA)
        small.append(cv2.cvtColor(shrunk, cv2.COLOR_BGRA2BGR))
        yield len(small)
    animation = cv2.Animation()
    animation.frames = small
    # GIF counts in hundredths of a second, so the rounding is spread over the frames.
    ends = [10 * round(100 * step * TICK_S * i) for i in range(len(small) + 1)]
    animation.durations = [b - a for a, b in itertools.pairwise(ends)]
    gif = [cv2.IMWRITE_GIF_QUALITY, 8, cv2.IMWRITE_GIF_DITHER, 3]
    options = gif if path.suffix.lower() == ".gif" else [cv2.IMWRITE_WEBP_QUALITY, 60]
    # That is one long call, and the window must go on meanwhile.
    pool = ThreadPoolExecutor(1)
    encoding = pool.submit(cv2.imencodeanimation, path.suffix, animation, options)
    pool.shutdown(wait=False)
    while wait([encoding], 0.01).not_done:
        yield len(small)
    encoded, data = encoding.result()
    if not encoded:
        raise UserError(f"This build of OpenCV cannot write {path.suffix}. Use .webm.")
    path.write_bytes(data.tobytes())
