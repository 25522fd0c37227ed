"""Setting up a comparison of methods."""

from collections.abc import Sequence
from dataclasses import replace

from corrigo.api.choices import PolicyChoice, WorldChoice
from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.lab.compare import Comparison
from corrigo.lab.trial import Taught
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.aids import aids_for
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.feature_matching import FeatureMatching
from corrigo.store.learners.roster import find_round


def comparison(
    methods: Sequence[Method],
    learners: Sequence[str],
    teacher: str,
    where: WorldChoice,
    kind: PolicyChoice,
    *,
    seeds: range,
    rounds: int,
    round_seconds: float,
    laps: int,
    round_steps: int | None,
    delay_ms: float | None,
    plain: bool,
) -> Comparison:
    worlds, own = where.worlds(), {}
    tracks, vehicle = tuple(dict.fromkeys(world.track for world in worlds)), worlds[0].vehicle
    if len({each.name for each in tracks}) < len(tracks):
        raise UserError("Two of the tracks have the same name. Rename one.")
    if ":" in teacher:
        raise UserError("`compare` takes expert or a simulated player. Use `teach` with your own.")
    for name in learners:
        store, round_ = find_round(where.home, name)
        theirs = store.read().config
        theirs.require(vehicle, name, tracks[0].name)
        if theirs.vehicle.axes != vehicle.axes:
            made = "without" if where.steering_only else "with"
            raise UserError(f"'{name}' was made {made} --steering-only. Compare it the same way.")
        own[name] = Taught.of(store, round_.round)
    methods = [
        replace(m, round_steps=round_steps) if round_steps and isinstance(m, FeatureMatching) else m
        for m in methods
    ]
    teaching = TeachingConfig(
        methods[0], tracks, aids=aids_for(plain), rounds=rounds, round_seconds=round_seconds
    )
    config, who = kind.config(None, vehicle), teacher_for(teacher, delay_ms=delay_ms)
    return Comparison(methods, seeds, config, who, teaching, laps, own)
