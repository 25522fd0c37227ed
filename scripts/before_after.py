"""How often the before-and-after replay appears, with and without a cause. For docs/figures.md.

Each learner has copied one lap of the oval, and so fails on the track that it is then taught on.
"""

import random
import tempfile
from collections import Counter
from pathlib import Path

from msgspec import structs

from corrigo.career.cups import CUPS
from corrigo.drivers.policy import load_policy
from corrigo.lab.pool import processes
from corrigo.learn import rounds
from corrigo.learn.analysis.mended import find_mended
from corrigo.learn.config import TeachingConfig
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.setup import Setup
from corrigo.names import METHODS, PLAYERS, VEHICLES
from corrigo.run.exam import shown_exam, silent
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from scripts.sitting import sit

SEEDS, PANEL = range(1500, 1520), [*PLAYERS]
CONFIG = config_for(VEHICLES["car"]())
ELSEWHERE_S, ELSEWHERE_M, CORRECTIONS_S = 4.0, 70.0, 20.0


def trial(seed: int) -> dict[str, bool]:
    """Whether each kind of second round brought a replay."""
    track, found = CUPS[0].events[seed % 3].track, {}
    player = PANEL[seed % len(PANEL)]

    def setup(store: LearnerStore, on: Track) -> Setup:
        return Setup(store, CONFIG, on, asked=RecipeChoice(seed), is_examined_here=True)

    with tempfile.TemporaryDirectory() as folder:
        (first := LearnerStore(Home(Path(folder)), "first")).create(CONFIG)
        sit(setup(first, load_track("oval")), "bc", player)
        policy = load_policy(first, first.read().rounds[0])
        failed_m = [x.progress for x in shown_exam(policy, track, 0).finish(silent).failed_at]
        places = random.Random(seed).sample(range(int(track.length)), 100)
        safest_m = min(
            places, key=lambda x: sum((m - x) % track.length < ELSEWHERE_M for m in failed_m)
        )
        for kind in ("another seed", "labels elsewhere", "corrections"):
            first.copy_to(store := LearnerStore(first.home, kind.replace(" ", "-")))
            if kind == "corrections":
                sit(setup(store, track), "takeover", player, CORRECTIONS_S)
            elif kind == "labels elsewhere":
                sit(setup(store, track), "bc", player, ELSEWHERE_S, safest_m)
            else:
                trainer = LearnerTrainer(store)
                recipe = structs.replace(trainer.learner.recipe, seed=1)
                teaching = TeachingConfig(METHODS["bc"](), (track,), recipe, rounds=2)
                rounds.fit(trainer, teaching, None, (), silent)
            assert len(store.read().rounds) > 1
            found[kind] = bool(find_mended(LearnerTrainer(store), 1, silent))
    return found | {"failed at first": bool(failed_m)}


def main() -> None:
    with processes(None) as pool:
        counts = Counter(kind for x in pool.map(trial, SEEDS) for kind, shown in x.items() if shown)
    for kind in ("failed at first", "another seed", "labels elsewhere", "corrections"):
        print(f"| {kind.capitalize()} | {counts[kind]} of {len(SEEDS)} |")


if __name__ == "__main__":
    main()
