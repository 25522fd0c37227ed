"""What is measured of imitation. Each function is one task, and gives its rows."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from corrigo.drivers.policy import load_policy
from corrigo.lab.runner import ResultRow
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.recipe import ALL_AIDS, PLAIN, Aids, Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import world_of
from corrigo.world.vehicles.car import Car
from scripts.panel.courses import CAVES, PanelCourse, Venue, last_policy, row_of

CURVE_LAPS, CIRCUIT_LAPS = 90, 2
CAR_AIDS = [aid for aid in Aids.__struct_fields__ if aid != "alignment"]


def last_round(course: PanelCourse) -> list[ResultRow]:
    return [course.row(course.method, last_policy(course.taught()))]


def the_player(venue: Venue, player: str, seed: int) -> list[ResultRow]:
    return [row_of(venue, "the player", player, seed, venue.players_score(player, seed))]


def every_round(course: PanelCourse) -> list[ResultRow]:
    store, title = course.taught(), f"{course.method} --plain" if course.plain else course.method
    return [
        course.row(title, load_policy(store, each), CURVE_LAPS, seconds=each.round * course.round_s)
        for each in store.read().rounds
    ]


def from_another_seed(course: PanelCourse) -> list[ResultRow]:
    """The control: the same labels, learnt from other first weights and in another order."""
    with course.copied() as trainer:
        recipe = structs.replace(trainer.learner.recipe, seed=course.seed + 1000)
        policy = course.add_round(trainer, recipe=recipe)
    return [course.row(f"{course.method}, from another seed", policy)]


def without_each_aid(course: PanelCourse) -> list[ResultRow]:
    """The course's recordings are learnt again with each aid left out."""
    names = ["alignment", "gaps"] if course.venue == CAVES else CAR_AIDS
    chosen = {f"no {name}": structs.replace(ALL_AIDS, **{name: False}) for name in names}
    with course.copied() as trainer:
        rows = [course.row("all aids", last_policy(trainer.store))]
        for title, aids in (chosen | {"no aid at all": PLAIN}).items():
            policy = course.add_round(trainer, recipe=Recipe(course.seed, aids))
            rows.append(course.row(title, policy))
    return rows


def on_circuits(course: PanelCourse, files: Sequence[Path]) -> list[ResultRow]:
    worlds = [world_of(load_track(str(file)), Car()) for file in files]
    result = examine(last_policy(course.taught()), worlds, CIRCUIT_LAPS, Stream.TEST, course.seed)
    title = f"{course.method}, on circuits"
    return [row_of(course.venue, title, course.player, course.seed, result.score)]


def by_release(course: PanelCourse, release: Path) -> list[ResultRow]:
    """The course's recordings are cloned by an earlier release, and examined by this one."""
    with TemporaryDirectory() as folder:
        home = Home(Path(folder))
        paths = [Path(shutil.copy(x, folder)) for x in course.taught().recording_paths()]
        for path in paths:
            # A demonstration holds nothing that format 1 lacks.
            path.write_bytes(path.read_bytes().replace(b'"format":2', b'"format":1', 1))
        command = sys.executable, release / "main.py", "train", "old", *paths
        options = "--seed", str(course.seed), "--home", home.root
        subprocess.run([*map(str, (*command, *options))], check=True, capture_output=True)
        policy = last_policy(LearnerStore(home, "old"))
    return [course.row(f"{course.method}, trained by {release.name}", policy)]
