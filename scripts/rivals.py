"""Teach the shipped rivals again. Only their last round is shipped, without its recordings."""

import shutil
import tempfile
from pathlib import Path

from msgspec import structs

from corrigo.career.cups import events_of
from corrigo.career.rivals import RIVALS, Rival
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.pool import processes
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.finetune import Finetune
from corrigo.names import METHODS, VEHICLES
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.world.randomization import Randomization

SEED, ROUND_S = 50, 72.0
COURSES = {CAR_SLOT: (4, 6, 4_000_000), QUAD_SLOT: (0, 3, 2_000_000)}
"""The traffic, the rounds of teaching, and the ticks of training alone. Caves have only ghosts."""


def make(rival: Rival, part: str) -> None:
    traffic, rounds, steps = COURSES[part]
    tracks = tuple(event.track for event in events_of(part))
    config = config_for(VEHICLES[tracks[0].spec.vehicle]())
    recipe = Recipe(SEED, randomization=Randomization(traffic=traffic))
    with tempfile.TemporaryDirectory() as folder:
        (store := LearnerStore(Home(Path(folder)), "rival")).create(config)
        trainer, method = LearnerTrainer(store), METHODS[rival.method]()
        taught = TeachingConfig(
            method, tracks, recipe, rounds, ROUND_S, exam_laps=0, search_effort=4
        )
        teach(trainer, taught, teacher_for(rival.player))
        teach(trainer, TeachingConfig(Finetune(steps), tracks, recipe, rounds + 1, exam_laps=0))
        last, target = store.read().rounds[-1], rival.store(part)
        shutil.rmtree(target.path, ignore_errors=True)
        target.create(config)
        target.change(
            lambda _: Learner(shipped=True, paint=rival.paint, body=rival.body, config=config)
        )
        target.add_round(store.weights(last), structs.replace(last, ticks=(), parent=None))
    (target.path / ".lock").unlink(missing_ok=True)
    print(target.name, flush=True)


if __name__ == "__main__":
    with processes(None) as pool:
        for job in [pool.submit(make, rival, part) for part in COURSES for rival in RIVALS]:
            job.result()
