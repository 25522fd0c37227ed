"""For those who write the learning themselves: collecting labels, and keeping the result."""

import copy
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from corrigo.api.choices import PathName, PolicyChoice, Tracks, WorldChoice, learner_to_teach
from corrigo.api.drivers import DriverLike, Entrant, teacher_from
from corrigo.api.teaching import MethodLike, method_class
from corrigo.api.window import collect_in_window, guest_setup
from corrigo.drivers.own import own_policy
from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.errors import UserError, blaming, unknown
from corrigo.learn.config import Limits, TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.data.arrays import Arrays, arrays_of, whole
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import rule_of
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.learner_trainer import LearnerTrainer, Update
from corrigo.learn.methods.base import Method, Starts
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.run.exam import Report
from corrigo.run.seeds import Stream
from corrigo.store.home import find_home
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.roster import named
from corrigo.store.learners.store import weights_file
from corrigo.store.lines import PERSON, Tags
from corrigo.store.recording import Recording
from corrigo.toml_files import converted
from corrigo.world.physics import world_of
from corrigo.world.randomization import among_traffic

if TYPE_CHECKING:
    from torch.nn import Module

COLLECTING = ("bc", "takeover", "dagger", "drill")
GOLDEN = 0.618034
"""Each seed starts this share of a lap further on, which spreads short rounds over the track."""


def collect(
    driver: DriverLike | None,
    track: Tracks = None,
    *,
    method: MethodLike | None = None,
    teacher: DriverLike = PERSON,
    seconds: float = 40,
    seed: int = 0,
    plain: bool = False,
    traffic: int = 0,
    tags: Mapping[str, object] | Iterable[str] | None = None,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: PathName | None = None,
) -> Arrays:
    """One round of labels, with `driver` at the wheel, or with `None` for a demonstration.

    A person gets a window. The recordings stay in the home folder, and their arrays are returned.
    """
    where, kind = WorldChoice(find_home(home), track, vehicle), _method(method, driver)
    if not 0.1 <= seconds <= 3600 or seed < 0:
        raise UserError("seconds must be from 0.1 to 3600, and seed 0 or more.")
    entrant = Entrant.of(driver, where, sensor, traffic=traffic) if driver is not None else None
    worlds = entrant.worlds if entrant else where.worlds()
    is_person = isinstance(teacher, str) and teacher.lower() == PERSON
    world, *others = worlds if track and not is_person else [where.one_of(worlds)]
    config = entrant.policy.config if entrant else PolicyChoice(sensor).config(None, world.vehicle)
    config = config.sensing_vehicles(traffic > 0)
    starts: Starts = {}
    for each in (*others, world):
        start = each.at_rest(seed * GOLDEN % 1 * each.track.length, Stream.PRACTICE.seed(seed))
        starts[each.track.spec] = start = among_traffic(each, start, traffic)
    setup = replace(
        guest_setup(where.home, "driver", config, world, entrant.policy if entrant else None),
        more_tracks=tuple(each.track for each in others),
        asked=RecipeChoice(seed, plain, {"traffic": traffic}),
        start=start,
        tags=_checked(tags),
        own_method=kind,
    )
    teaching = replace(
        setup.teaching(kind()), round_seconds=seconds, limits=Limits(seconds=seconds)
    )
    if is_person:
        paths = collect_in_window(setup, kind, seconds)
    else:
        scripted = teacher_from(_apart(teacher, driver), where, setup.config)
        paths = teach(setup.pupil(), teaching, scripted, starts=starts).collector.recordings
    read = (Trajectory(x, setup.config, rule_of(Recording(x).header, kind.labels)) for x in paths)
    if not (spans := whole(read)):
        raise UserError("The window was closed before anything was recorded.")
    return arrays_of(spans, teaching.recipe)


def save_learner(
    name: str,
    module: Module,
    *,
    data: Iterable[Arrays | PathName] = (),
    method: str | None = None,
    traffic: bool = False,
    track: Tracks = None,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: PathName | None = None,
) -> Policy:
    """Keep a torch module, just as it drives, as a learner's next round. Gives that round's policy.

    `data` is what it has learnt from. The learner then carries those recordings and their tracks.
    `traffic` says that it takes the inputs for other vehicles.
    """
    from corrigo.learn.training.export import exported

    where, old = WorldChoice(find_home(home), track, vehicle), named(find_home(home), name)
    data = [data] if isinstance(data, Arrays | str | Path) else data
    found = [p for each in data for p in (each.paths if isinstance(each, Arrays) else [Path(each)])]
    recordings = [Recording(where.home.find_recording(path)) for path in found]
    if recordings and not (track or vehicle or old.exists()):
        worlds = [world_of(recordings[0].track, recordings[0].header.vehicle)]
    else:
        worlds = where.worlds(old)
    config = PolicyChoice(sensor).config(old, worlds[0].vehicle)
    if old.exists() and config.model != "own":
        raise UserError(f"'{old.name}' was made without a module of your own.")
    config = config.sensing_vehicles(bool(traffic))
    source = own_policy(structs.replace(config, model="own", loss="mse"), module)
    PolicyChoice(source.config.sensor.name).config(old, config.vehicle)
    for each in recordings:
        config.require(each.header.vehicle, name, each.path)
    policy = exported(source, old, worlds[0])
    assert policy.graph

    store = learner_to_teach(where.home, name, source.config)
    with store.teaching():
        store.keep_graph(policy.graph)
        for each in recordings:
            store.add_recordings(each.path)
        specs = [world.track.spec for world in worlds if track or not store.tracks()]
        store.add_tracks(specs)
        trainer = LearnerTrainer(store)
        usual = rule_of(recordings[-1].header).method if recordings else "own"
        saving, done = _Saving(policy, method or usual), len(trainer.learner.rounds)
        rounds = done if _was_interrupted(trainer, policy) else done + 1
        teach(trainer, TeachingConfig(saving, (), trainer.learner.recipe, rounds))
    return load_policy(store, store.read().rounds[-1])


@dataclass(frozen=True)
class _Saving(BehaviourCloning):
    """A method that trains nothing, and gives the user's trained policy as the next round."""

    policy: NetworkPolicy
    taught_by: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.taught_by)

    def update(
        self, trainer: LearnerTrainer, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        return Update(self.policy.weights, self.policy.graph, follows_recipe=False)


def _was_interrupted(trainer: LearnerTrainer, policy: NetworkPolicy) -> bool:
    """Whether this same call has kept its round already, and was killed before the exam."""
    checksum = hashlib.sha256(weights_file(policy.weights)).hexdigest()
    return any(
        (last.exam, last.sha256, trainer.store.graph(last)) == (None, checksum, policy.graph)
        and not trainer.has_changed(trainer.dataset())
        for last in trainer.learner.rounds[-1:]
    )


def _method(given: MethodLike | None, driver: DriverLike | None) -> type[Method]:
    given = given or ("bc" if driver is None else "dagger")
    if isinstance(given, str) and ":" not in given and given.lower() not in COLLECTING:
        raise unknown("method of collecting", given.lower(), COLLECTING)
    if (kind := method_class(given)).needs_policy and driver is None:
        raise UserError(f"The method {kind.name} needs a driver. For a demonstration, give bc.")
    return kind


def _checked(tags: Mapping[str, object] | Iterable[str] | None) -> tuple[tuple[str, str], ...]:
    """The tags as pairs of texts. A tag that is only a name gets an empty value."""
    if not isinstance(tags, Mapping):
        tags = dict.fromkeys([tags] if isinstance(tags, str) else tags or (), "")
    with blaming("tags"):
        pairs: dict[str, str] = converted({str(k): str(v) for k, v in tags.items()}, Tags)
    return tuple(pairs.items())


def _apart(teacher: DriverLike, driver: DriverLike | None) -> DriverLike:
    """One object that is both teacher and driver must not share its memory with itself."""
    return copy.deepcopy(teacher) if teacher is driver else teacher
