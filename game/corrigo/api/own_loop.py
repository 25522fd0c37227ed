"""For those who write the learning themselves: collecting labels, and keeping the result."""

import copy
import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from corrigo.api.choices import Place, PolicyChoice, Tracks, WorldChoice, learner_to_teach
from corrigo.api.drivers import DriverLike, Entrant, teacher_from
from corrigo.api.window import guest_setup
from corrigo.career.steps import Go
from corrigo.drivers.own import own_policy
from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.errors import UserError, blaming, unknown
from corrigo.interop.arrays import Arrays, arrays_of, joined_arrays
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.labels import read_labels
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.guest import for_guests
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.live import Setup
from corrigo.learn.methods.base import Method
from corrigo.learn.modes import play_mode
from corrigo.learn.rounds import prepare
from corrigo.learn.session import Session
from corrigo.names import METHODS
from corrigo.run.exam import silent
from corrigo.run.seeds import Stream
from corrigo.store.home import find_home
from corrigo.store.learners.learner import Learner, Round
from corrigo.store.learners.roster import named
from corrigo.store.learners.store import LearnerStore, weights_file
from corrigo.store.lines import PERSON, Tags
from corrigo.store.recording import Recording
from corrigo.toml_files import converted
from corrigo.world.physics import world_of

if TYPE_CHECKING:
    from torch.nn import Module

COLLECTING = {
    name: str(METHODS[name].recorded_as) for name in ("bc", "takeover", "dagger", "drill")
}
"""Each method, and its name in the window, by which it may be asked for too."""
GOLDEN = 0.618034
"""Each seed starts this share of a lap further on, which spreads short rounds over the track."""


def collect(
    driver: DriverLike | None,
    track: Tracks = None,
    *,
    method: str | None = None,
    teacher: DriverLike = PERSON,
    seconds: float = 40,
    seed: int = 0,
    tags: Mapping[str, object] | Iterable[str] | None = None,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> Arrays:
    """One round of labels, with `driver` at the wheel, or with `None` for a demonstration.

    A person gets a window. The recordings stay in the home folder, and their arrays are returned.
    """
    where, chosen = WorldChoice(find_home(home), track, vehicle), _method(method, driver)
    if not 0.1 <= seconds <= 3600 or seed < 0:
        raise UserError("seconds must be from 0.1 to 3600, and seed 0 or more.")
    entrant = Entrant.of(driver, where, sensor) if driver is not None else None
    worlds = entrant.worlds if entrant else where.worlds()
    is_person = isinstance(teacher, str) and teacher.lower() == PERSON
    worlds = worlds if track and not is_person else [where.one_of(worlds)]
    world = worlds[0]
    config = entrant.policy.config if entrant else PolicyChoice(sensor).config(None, world.vehicle)
    setup = guest_setup(where.home, "driver", config, world, entrant.policy if entrant else None)
    starts = {
        w.track.spec: w.at_rest(seed * GOLDEN % 1 * w.track.length, Stream.PRACTICE.seed(seed))
        for w in worlds
    }
    setup = dataclasses.replace(setup, start=starts[world.track.spec], tags=_checked(tags))
    if is_person:
        paths = _from_person(setup, COLLECTING[chosen.name], seconds, seed)
    else:
        teaching = TeachingConfig(
            chosen, tuple(w.track for w in worlds), seed, round_seconds=seconds, tags=setup.tags
        )
        session = Session(
            where.home, teacher_from(_apart(teacher, driver), where, setup.config), teaching
        )
        session.starts.update(starts)
        plan = prepare(setup.guest, Dataset(), teaching, 1, silent)
        paths = session.collect(Learner(config=setup.config), setup.guest, plan, silent)
    if not paths:
        raise UserError("The window was closed before anything was recorded.")
    return joined_arrays([arrays_of(Timeline(path), config.sensor) for path in paths])


def save_learner(
    name: str,
    module: "Module",
    *,
    data: Iterable[Arrays | Place] = (),
    method: str | None = None,
    track: Tracks = None,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> Policy:
    """Keep a torch module, just as it drives, as a learner's next round. Gives that round's policy.

    `data` is what it has learnt from. The learner then carries those recordings and their tracks.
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
    source = own_policy(msgspec.structs.replace(config, model="own", loss="mse"), module)
    PolicyChoice(source.config.sensor.name).config(old, config.vehicle)
    config = source.config
    for each in recordings:
        config.require(each.header.vehicle, name, each.path)
    policy = exported(source, old, worlds[0])
    assert policy.graph

    store = learner_to_teach(where.home, name, config)
    with store.teaching():
        store.keep_graph(policy.graph)
        for each in recordings:
            store.add_recordings(each.path)
        specs = [world.track.spec for world in worlds if track or not store.tracks()]
        store.change(
            lambda was: msgspec.structs.replace(
                was, tracks=tuple(dict.fromkeys((*was.tracks, *specs)))
            )
        )
        learner = store.read()
        labels = {n: read_labels(Recording(store.home.recordings / n)) for n in learner.kept}
        modes = {mode: method for method, mode in COLLECTING.items()}
        facts = Round(
            round=0,
            method=method
            or (modes.get(recordings[-1].header.mode, "own") if recordings else "own"),
            labels=sum(each.count for each in labels.values()),
            teacher_seconds=round(sum(each.seconds for each in labels.values()), 3),
            ticks=tuple(labels[n].ticks if n in labels else 0 for n in learner.recordings),
            validation_loss=None,
            sha256="",
        )
        round_ = _interrupted(store, policy, facts) or store.add_round(
            policy.weights, facts, graph=policy.graph
        )
        LearnerTrainer(store).examine(TeachingConfig(METHODS["bc"]()), silent)
    return load_policy(store, round_)


def _interrupted(store: LearnerStore, policy: NetworkPolicy, facts: Round) -> Round | None:
    """The round that this same call kept, if it was killed before that round's exam."""
    for last in store.read().rounds[-1:]:
        checksum = hashlib.sha256(weights_file(policy.weights)).hexdigest()
        same = (last.sha256, last.ticks, store.graph(last)) == (checksum, facts.ticks, policy.graph)
        if same and not last.exam:
            return last
    return None


def _method(typed: str | None, driver: DriverLike | None) -> Method:
    typed = (typed or ("bc" if driver is None else "dagger")).lower()
    name = next((name for name, mode in COLLECTING.items() if typed in (name, mode)), None)
    if not name:
        raise unknown("method of collecting", typed, COLLECTING)
    if driver is None and name != "bc":
        raise UserError(f"The method {name} needs a driver. For a demonstration, give bc.")
    return for_guests(METHODS[name]())


def _checked(tags: Mapping[str, object] | Iterable[str] | None) -> tuple[tuple[str, str], ...]:
    """A tag without a value is a name alone."""
    if not isinstance(tags, Mapping):
        tags = dict.fromkeys([tags] if isinstance(tags, str) else tags or (), "")
    with blaming("tags"):
        pairs: dict[str, str] = converted({str(k): str(v) for k, v in tags.items()}, Tags)
    return tuple(pairs.items())


def _apart(teacher: DriverLike, driver: DriverLike | None) -> DriverLike:
    """One object that is both teacher and driver must not share its memory with itself."""
    return copy.deepcopy(teacher) if teacher is driver else teacher


def _from_person(setup: Setup, mode: str, seconds: float, seed: int) -> list[Path]:
    from corrigo.ui.app import App
    from corrigo.ui.launch import launch
    from corrigo.ui.scenes.driving.drive import Drive
    from corrigo.ui.scenes.driving.exits import Task

    play, drives = play_mode(mode)[0], list[Drive]()
    briefing = play.briefing.format_map(setup.config.vehicle.words._asdict())
    go = Go(play.title, briefing, mode, setup, seconds=seconds, clock_s=seconds)

    def begin(app: App) -> None:
        drives.append(Drive(app, setup, mode, Task(go, app.show, None, app.show, is_timed=True)))
        app.show(drives[0])

    launch(setup.store.home, begin, seed, trains=False)
    if drives[0].live.problem:
        raise UserError(drives[0].live.problem)
    return drives[0].recordings
