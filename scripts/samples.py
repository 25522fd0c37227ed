"""Remake the shipped recording and learners."""

import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace

from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.store import LearnerStore
from scripts.commands import corrigo

SEED = 1
"""Picked so that the one-lap clone crashes, which is what that sample is there to show."""


def make(home: Path) -> None:
    lap = corrigo(home, "record --teacher keys --track circuit --laps 1 --seed", SEED)
    sample = Path(lap["path"]).rename(home / "recordings" / "sample.jsonl")
    corrigo(home, "train cloned --plain", sample, "--seed", SEED)
    corrigo(home, "train corrected --plain", sample, "--seed", SEED)
    corrigo(
        home, "teach corrected --aided --method takeover --teacher keys --rounds 5 --seed", SEED
    )
    corrigo(
        home, "teach quad --method takeover --teacher keys --track chimney --rounds 5 --seed", SEED
    )


def ship(made: LearnerStore) -> None:
    """Copy a learner into the checkout, with plain names for its recordings."""
    target = LearnerStore(SHIPPED, f"sample-{made.name}")
    for old in SHIPPED.recordings.glob(f"{target.name}-*.jsonl"):
        old.unlink()
    names: list[str] = []
    for number, path in enumerate(made.recording_paths(), 1):
        names.append(path.name if path.stem == "sample" else f"{target.name}-{number}.jsonl")
        shutil.copyfile(path, SHIPPED.recordings / names[-1])
    renamed = dict(zip(made.read().recordings, names, strict=True))
    # The clone is plain so that it crashes. Whoever corrects it is to have the usual aids.
    made.change(lambda old: replace(old.renaming(renamed), shipped=True, recipe=Recipe()))
    shutil.rmtree(target.path, ignore_errors=True)
    shutil.copytree(made.path, target.path, ignore=shutil.ignore_patterns(".lock"))
    print(target.name, [round_.failures_per_lap for round_ in target.read().rounds])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
        for name in ("cloned", "corrected", "quad"):
            ship(LearnerStore(Home(Path(folder)), name))


if __name__ == "__main__":
    main()
