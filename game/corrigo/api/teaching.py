"""Teaching a learner in rounds, cloning recordings, and taking things back."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from corrigo.api.choices import PathName, PolicyChoice, Tracks, WorldChoice, learner_to_teach, notes
from corrigo.api.drivers import DriverLike, at_home, stored_round, teacher_from
from corrigo.api.driving import load_policy
from corrigo.drivers.own import is_module, is_sb3, memory_size_of
from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import EXPERT, imported
from corrigo.errors import UserError
from corrigo.learn import course
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data import edits
from corrigo.learn.data.labels import read_labels
from corrigo.learn.executors import Inline, Stages, no_stages
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.bc import BehaviourCloning, refuse_if_fitted_by_user
from corrigo.learn.remake import remake as remade
from corrigo.names import METHODS, Device
from corrigo.store.home import Home, find_home
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.roster import existing, find_round, named
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording
from corrigo.world.randomization import require_room_for

if TYPE_CHECKING:
    from torch.nn import Module


MethodLike = str | type[Method]
"""A built-in method's name, a user's `module:Class`, or such a class itself."""


def teach(
    name: str,
    *,
    method: MethodLike = "dagger",
    teacher: DriverLike = EXPERT,
    track: Tracks = None,
    rounds: int = 5,
    round_seconds: float = 40,
    seed: int | None = None,
    vehicle: str | None = None,
    sensor: str | None = None,
    module: Module | None = None,
    plain: bool | None = None,
    traffic: int | None = None,
    home: PathName | None = None,
) -> Policy:
    """Teach as the command does, until the learner has `rounds`. Gives its best round's policy."""
    teaching = TeachingConfig(method_for(method), rounds=rounds, round_seconds=round_seconds)
    where = WorldChoice(find_home(home), track, vehicle)
    asked = RecipeChoice(seed, plain, {} if traffic is None else {"traffic": traffic})
    store = teach_learner(
        name, teacher, teaching, asked, where, PolicyChoice(sensor), module=module
    )
    return load_policy(store.name, home=home)


def remake(name: str, *, method: MethodLike | None = None, home: PathName | None = None) -> Policy:
    """Train a learner's round again from its files. Gives the policy, and stores nothing."""
    kind = method_class(method) if method else None
    return remade(*stored_round(find_home(home), name), kind)


def method_class(given: MethodLike) -> type[Method]:
    if isinstance(given, str) and ":" not in given:
        return METHODS[given]
    found = imported(given) if isinstance(given, str) else given
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise UserError(f"{given} must be a class that derives from one in corrigo.methods.")
    return found


def method_for(name: MethodLike, options: Mapping[str, Any] = {}) -> Method:
    """The method with those options that are not None. Another method's option is refused."""
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in list(given.items()):
        if key not in _options_of(name):
            owners = [other for other in METHODS if key in _options_of(other)]
            if given.pop(key) != _options_of(owners[0])[key]:
                flag = f"--{key.replace('_', '-')}"
                typed = f"{flag} {value}" if isinstance(value, str) else flag
                raise UserError(f"{typed} is for --method {' or '.join(owners)} only.")
    return method_class(name)(**given)


def teach_learner(
    name: str,
    teacher: DriverLike,
    teaching: TeachingConfig,
    asked: RecipeChoice,
    where: WorldChoice,
    kind: PolicyChoice,
    *,
    exam_tracks: Tracks = None,
    delay_ms: float | None = None,
    label_delay_ms: float | None = None,
    device: Device = "cpu",
    module: Module | None = None,
    stage: Stages = no_stages,
) -> LearnerStore:
    """`teach` with every option. This fills in the tracks and the recipe of `teaching`."""
    rounds, seed = teaching.rounds or 0, asked.seed or 0
    if rounds < 1 or not 1 <= teaching.round_seconds <= 3600 or seed < 0:
        raise UserError("rounds must be 1 or more, round_seconds 1 to 3600, and seed 0 or more.")
    old = at_home(where.home, name)
    name = old.name
    if teaching.method.trains_alone and not (old.exists() and old.read().rounds):
        raise UserError(
            f"{teaching.method.name} improves a learner that has been taught, and '{name}' has no "
            "round yet. Teach it first, as with --method takeover."
        )
    worlds = where.worlds(old)
    config = kind.config(old, worlds[0].vehicle)
    exam_where = dataclasses.replace(where, tracks=exam_tracks)
    examined = exam_where.worlds(old, config) if exam_tracks else []
    teaching = dataclasses.replace(
        teaching,
        tracks=tuple(world.track for world in worlds),
        exam_tracks=tuple(world.track for world in examined),
        recipe=asked.applied_to(LearnerTrainer(old, config).learner.recipe),
    )
    traffic = teaching.recipe.randomization.traffic
    for world in (*worlds, *examined):
        require_room_for(world, traffic)
    among_traffic = config.sensing_vehicles(traffic > 0)
    chosen = teacher_from(teacher, where, among_traffic, delay_ms, label_delay_ms)
    _require_rounds_left(old, teaching)
    own = None
    if module is not None:
        from corrigo.learn.training.export import graph_for

        if not is_module(module) or is_sb3(module) or memory_size_of(module):
            raise UserError(
                "Corrigo trains a torch module that sees one moment at a time. "
                "Train any other model with your own code, and keep it with save_learner."
            )
        if not old.exists():
            config = msgspec.structs.replace(among_traffic, model="own", loss="mse")
        own = module, graph_for(module, config, old)
    _require_device(device)
    store = learner_to_teach(where.home, name, config)
    with store.teaching():
        if own:
            store.keep_graph(own[1])
        _require_rounds_left(store, teaching)
        if len(store.read().rounds) == teaching.rounds:
            notes.info(f"'{store.name}' has its {teaching.rounds} rounds already.")
        course.teach(LearnerTrainer(store, None, device, own), teaching, chosen, stage)
    return store


def _require_rounds_left(store: LearnerStore, teaching: TeachingConfig) -> None:
    """A course that has been finished may be asked for again, but no other course of its length."""
    learner = store.read() if store.exists() else None
    if not learner or (done := len(learner.rounds)) < (teaching.rounds or math.inf):
        return
    is_repeat = (done, learner.rounds[-1].method) == (teaching.rounds, teaching.method.name)
    if learner.shipped or not is_repeat:
        raise UserError(
            f"'{store.name}' has reached round {done} already. "
            f"Ask for {done + 1} rounds or more to go on, or choose a new name."
        )


def train(
    name: str,
    recordings: Sequence[Path],
    home: Home,
    kind: PolicyChoice,
    asked: RecipeChoice,
    device: Device,
    stage: Stages,
) -> LearnerStore:
    """Clone the recordings. A learner that exists keeps what it has, and gains a round."""
    opened = [Recording(home.find_recording(path)) for path in recordings]
    # One recording with a throttle is enough to learn the throttle from.
    vehicle = max((each.header.vehicle for each in opened), key=lambda vehicle: vehicle.axes)
    old = named(home, name)
    config = kind.config(old, old.read().config.vehicle if old.exists() else vehicle)
    for recording in opened:
        config.require(recording.header.vehicle, name, recording.path)
        if not read_labels(recording).count:
            raise UserError(f"{recording.path}: the recording has no labels to learn from.")
    _require_device(device)
    store = learner_to_teach(home, name, config)
    with store.teaching():
        store.add_recordings(*(recording.path for recording in opened))
        trainer, method = LearnerTrainer(store, None, device), BehaviourCloning()
        recipe = msgspec.structs.replace(asked.applied_to(trainer.learner.recipe), focus=())
        dataset, done = trainer.dataset(), trainer.learner.rounds
        if not dataset.steering_varies:
            notes.info("Its steering labels never change, so it cannot learn when to turn.")
        # A last round without its exam is this command's own, from before it was interrupted.
        is_own = any((x.exam, x.method, x.recipe) == (None, method.name, recipe) for x in done[-1:])
        rounds = len(done) if is_own and not trainer.has_changed(dataset) else len(done) + 1
        course.teach(trainer, TeachingConfig(method, (), recipe, rounds), stage=stage)
    return store


def edit(
    name: str,
    home: Home,
    drop: list[str],
    restore: list[str],
    toggle_erasures: list[str],
    round_: str | None,
    asked: RecipeChoice,
    method: MethodLike | None,
    stage: Stages,
) -> LearnerStore:
    """Change which recordings a learner learns from and retrain it, or go back to a round."""
    store = existing(home, name)
    chosen = None if round_ in (None, "best") else find_round(home, f"{name}@{round_}")[1].round
    # Every name is checked before anything is changed.
    edits.dropping(before := store.read(), drop, restore + toggle_erasures)
    own_method = method_for(method) if method else None
    changes_labels = drop or restore or toggle_erasures
    if changes_labels and not own_method:
        refuse_if_fitted_by_user(before)
    if changes_labels or round_:
        store = learner_to_teach(home, store.name, before.config)
    if changes_labels:
        # A sample's recordings may get other names as they are copied home.
        now = dict(zip(before.recordings, store.read().recordings, strict=False)).__getitem__
        store.change(lambda old: edits.dropping(old, map(now, drop), map(now, restore)))
        for each in toggle_erasures:
            edits.toggle_erasures(home.recordings / now(each))
        course.retrain_after_edit(store, Inline(stage), asked, own_method)
        if len(store.read().rounds) == len(before.rounds):
            notes.info("It was not retrained: it has no labels that it has not learnt.")
    if round_:
        edits.go_back(store, chosen)
    return store


def _options_of(method: MethodLike) -> dict[str, object]:
    """The method's options, with their defaults."""
    return {field.name: field.default for field in dataclasses.fields(method_class(method))}


def _require_device(device: Device) -> None:
    from corrigo.learn.training.supervised import pick_device

    pick_device(device)
