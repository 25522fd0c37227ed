"""What is measured of imitation. Each function is one task, and gives its rows."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from corrigo.drivers.policy import load_policy
from corrigo.lab.runner import ResultRow
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store.learners.recipe import ALL_AIDS, PLAIN, Aids, Recipe
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import world_of
from corrigo.world.vehicles.car import Car
from scripts.panel.courses import (
    CAVES,
    LAPS,
    ROUND_S,
    ROUNDS,
    PanelCourse,
    Venue,
    last_policy,
    row_of,
)

FEW_LAPS, CIRCUIT_LAPS = 120, 2
CAR_AIDS = [aid for aid in Aids.__struct_fields__ if aid != "alignment"]


def last_round(course: PanelCourse, laps: int = LAPS) -> list[ResultRow]:
    title = f"{course.method} --plain" if course.plain else course.method
    return [course.row(title, last_policy(course.taught()), laps, seconds=ROUNDS * ROUND_S)]


def the_player(venue: Venue, player: str, seed: int) -> list[ResultRow]:
    return [row_of(venue, "the player", player, seed, venue.players_score(player, seed))]


def earlier_rounds(course: PanelCourse) -> list[ResultRow]:
    store = course.taught()
    return [
        course.row(course.method, load_policy(store, each), FEW_LAPS, seconds=each.round * ROUND_S)
        for each in store.read().rounds[:-1]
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
