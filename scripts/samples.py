"""Train the shipped learners again, round by round, from the shipped recordings.

The recordings never change, because in a clone a person's own learners may learn from them too.
"""

import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace

from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.names import METHODS
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.recipe import PLAIN, Recipe
from corrigo.store.learners.store import LearnerStore

SEED = 1
"""Picked so that the one-lap clone crashes, which is what that sample is there to show."""
FIRST_RECIPES = {
    "sample-cloned": Recipe(SEED, PLAIN),
    "sample-corrected": Recipe(SEED, PLAIN),
    "sample-quad": Recipe(SEED),
}


def retrain(shipped: LearnerStore, home: Home) -> None:
    old, store = shipped.read(), LearnerStore(home, shipped.name)
    store.create(old.config)
    for round_ in old.rounds:
        for path in shipped.recording_paths()[len(store.read().recordings) : len(round_.ticks)]:
            store.add_recordings(path)
        recipe = Recipe(SEED) if round_.round > 1 else FIRST_RECIPES[shipped.name]
        teaching = TeachingConfig(METHODS[round_.method](), (), recipe, round_.round)
        teach(LearnerTrainer(store), teaching)
    # Whoever corrects the plain clone is to have the usual aids.
    store.change(lambda new: replace(new, shipped=True, paint=old.paint, recipe=Recipe()))
    shutil.rmtree(shipped.path)
    shutil.copytree(store.path, shipped.path, ignore=shutil.ignore_patterns(".*"))
    print(shipped.name, [round_.failures_per_lap for round_ in shipped.read().rounds])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in FIRST_RECIPES:
            retrain(LearnerStore(SHIPPED, name), Home(Path(folder)))
