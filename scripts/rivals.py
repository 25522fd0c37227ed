"""Teach the rivals' two policies again. Only the last round is shipped, without its recordings."""

import shutil
import tempfile
from pathlib import Path

from msgspec import structs

from corrigo.career.cups import events_of
from corrigo.career.rivals import rivals_store
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.pool import processes
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.finetune import Finetune
from corrigo.learn.methods.takeover import Takeover
from corrigo.names import VEHICLES
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.world.randomization import Randomization

SEED, ROUND_S = 50, 72.0
TEACHING = {CAR_SLOT: (4, 6), QUAD_SLOT: (0, 3)}
"""The traffic, and the rounds of teaching. Caves have only ghosts."""
PRACTICE = {CAR_SLOT: [(0, 6_000_000), (2, 3_000_000)], QUAD_SLOT: [(0, 2_000_000)]}
"""The traffic and the ticks of each round of training alone. An empty road teaches pace."""


def make(part: str) -> None:
    traffic, rounds = TEACHING[part]
    tracks = tuple(event.track for event in events_of(part))
    config = config_for(VEHICLES[tracks[0].spec.vehicle]())
    recipe = Recipe(SEED, randomization=Randomization(traffic=traffic))
    with tempfile.TemporaryDirectory() as folder:
        (store := LearnerStore(Home(Path(folder)), "rival")).create(config)
        trainer, method = LearnerTrainer(store), Takeover()
        taught = TeachingConfig(
            method, tracks, recipe, rounds, ROUND_S, exam_laps=0, search_effort=4
        )
        teach(trainer, taught, teacher_for("keys"))
        for number, (traffic, steps) in enumerate(PRACTICE[part], rounds + 1):
            recipe = Recipe(SEED, randomization=Randomization(traffic=traffic))
            teach(trainer, TeachingConfig(Finetune(steps), tracks, recipe, number, exam_laps=0))
        last, target = store.read().rounds[-1], rivals_store(part)
        shutil.rmtree(target.path, ignore_errors=True)
        target.create(config)
        target.change(lambda _: Learner(shipped=True, config=config))
        target.add_round(store.weights(last), structs.replace(last, ticks=(), parent=None))
    (target.path / ".lock").unlink(missing_ok=True)
    print(target.name, flush=True)


if __name__ == "__main__":
    with processes(None) as pool:
        for job in [pool.submit(make, part) for part in TEACHING]:
            job.result()
