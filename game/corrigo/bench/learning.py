"""The trainer against a plain torch loop, and the wait for a new policy."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from corrigo.bench.figure import Figure, seconds_of
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import Scripted
from corrigo.errors import UserError
from corrigo.learn.background import Background, Job
from corrigo.learn.dataset import Dataset, Source, gather
from corrigo.learn.plain import plain_loop
from corrigo.learn.trainer import SETTINGS, fit
from corrigo.run.exam import alone, drive_laps
from corrigo.run.loop import recorded
from corrigo.store.design import Design
from corrigo.store.folder import Folder
from corrigo.store.home import SHIPPED, Home
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World

LAPS_AN_HOUR = 77
REPEATS = 3


def sample_data(design: Design) -> Dataset:
    source = Source(SHIPPED.recordings / "sample.jsonl", design)
    source.catch_up()
    return gather([source])


def training(home: Home) -> Iterator[Figure]:
    data, settings = sample_data(Design()), SETTINGS["rays"]
    steps = 2 * settings.steps
    works = (lambda: fit(Design(), data, 0)), (lambda: plain_loop(data, steps, settings.batch))
    seconds = map(median, zip(*([*map(seconds_of, works)] for _ in range(5)), strict=True))
    ours, plain = (steps * settings.batch / each / 1000 for each in seconds)
    yield Figure(
        "Training, thousand samples a second", ours, "A plain torch loop", plain, least=0.9
    )


def retraining(home: Home) -> Iterator[Figure]:
    with closing(Background()) as background:
        (few, lap_s), (many, _) = (_wait(background, home, laps) for laps in (5, LAPS_AN_HOUR))
    yield Figure("Lap's end to new policy, five laps of data, s", few, "The lap", lap_s, most=0.05)
    yield Figure("The same with an hour of data, s", many, "Five laps", few, most=2)


def _wait(background: Background, home: Home, laps: int) -> tuple[float, float]:
    """As in the game, the trainer has read all but the last lap. Also gives a lap's length."""
    folder, world = Folder(home, f"laps-{laps}"), World(load_track("circuit"), Design().vehicle)
    folder.create(Design())
    run, waits = alone(Scripted("keys"), world, world.at_rest(0, 0)), []
    with recorded(run, home.recordings, run.header("record")) as path:
        folder.add_recording(path)
        for done in range(laps - 2, laps - 1 + REPEATS):
            drive_laps(run, done)
            began = time.perf_counter()
            background.submit(Job(folder, "bc", 0))
            while background.jobs:
                time.sleep(1 / 60)
                for news in background.poll():
                    if news.kind == "error":
                        raise UserError(news.message)
                    if news.kind == "trained":
                        load_policy(folder, folder.read().rounds[-1])
                        waits.append(time.perf_counter() - began)
    return median(waits[1:]), run.seconds / run.referee.laps
