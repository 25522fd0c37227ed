"""Opening the window. pygame is only loaded when one of these is called."""

from dataclasses import replace
from pathlib import Path

import msgspec

from corrigo.api.choices import PathName, PolicyChoice, WorldChoice, notes
from corrigo.api.drivers import DriverLike, Entrant, at_home, is_driver_file, split_round
from corrigo.career.steps import DriveStep
from corrigo.drivers import onnx_file
from corrigo.drivers.policy import Policy
from corrigo.errors import UserError
from corrigo.learn.config import Limits
from corrigo.learn.methods.base import Method, PlayMode
from corrigo.learn.modes import play_mode
from corrigo.learn.pupil import Guest
from corrigo.learn.setup import Setup
from corrigo.run.exam import alone
from corrigo.run.seeds import Stream
from corrigo.store.home import Home, find_home
from corrigo.store.learners import pack
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.roster import (
    find_round,
    free_name,
    named,
    unnamed_learner,
    usual_learner,
)
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization


def watch(
    driver: DriverLike,
    track: PathName | None = None,
    *,
    vehicle: str | None = None,
    sensor: str | None = None,
    traffic: int = 0,
    home: PathName | None = None,
) -> None:
    """Open a window in which `driver` drives, until it is closed."""
    where = WorldChoice(find_home(home), track, vehicle)
    _watch(
        Entrant.of(driver, where, sensor, traffic=traffic), where, Randomization(traffic=traffic)
    )


def race(
    driver: DriverLike,
    track: PathName | None = None,
    *,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: PathName | None = None,
) -> None:
    """Open a window in which you race `driver` and four rivals."""
    where = WorldChoice(find_home(home), track, vehicle)
    _host(Entrant.of(driver, where, sensor), where, "race", RecipeChoice())


def guest_setup(
    home: Home, name: str, config: PolicyConfig, world: World, guest: Policy | None
) -> Setup:
    config = msgspec.structs.replace(config, vehicle=world.vehicle)
    store = free_name(home, name)
    return Setup(
        store, config, world.track, stops_when_clean=False, guest=Guest(store, config, guest)
    )


def collect_in_window(setup: Setup, method: type[Method], seconds: float) -> list[Path]:
    """Let a person teach for these seconds. Gives the recordings."""
    from corrigo.ui.app import App
    from corrigo.ui.launch import launch
    from corrigo.ui.scenes.driving.drive import Drive
    from corrigo.ui.scenes.driving.exits import DriveTask

    play, drives = _play_mode_of(method), list[Drive]()
    briefing = play.briefing.format_map(setup.config.vehicle.words._asdict())
    step = DriveStep(
        play.title, briefing, play.name, setup, Limits(seconds=seconds), clock_s=seconds
    )

    def begin(app: App) -> None:
        task = DriveTask(step, app.show, None, app.show, is_timed=True)
        drives.append(Drive(app, setup, play.name, task))
        app.show(drives[0])

    launch(setup.store.home, begin, trains=False)
    if drives[0].course.problem:
        raise UserError(drives[0].course.problem)
    return drives[0].course.collector.recordings


def play(
    mode: str | None,
    own_method: type[Method] | None,
    learner: str | None,
    where: WorldChoice,
    sensor: str | None,
    asked: RecipeChoice,
) -> None:
    """Open the game: at its title screen or, if anything has been chosen, in the workshop."""
    from corrigo.ui.launch import launch

    mode = mode or (_play_mode_of(own_method).name if own_method else None)
    home, seed, method = where.home, asked.seed, play_mode(mode)[1] if mode else None
    if learner and is_driver_file(learner, (pack.SUFFIX,)):
        learner, mode = at_home(home, learner).name + split_round(learner)[1], mode or "watch"
    elif learner and (":" in learner or is_driver_file(learner, (onnx_file.SUFFIX,))):
        entrant = Entrant.of(learner, where, sensor, traffic=asked.randomization.get("traffic", 0))
        if method and method.trains_alone:
            raise UserError(f"Only a learner can train alone. Keep {learner} with save_learner.")
        if mode and method and method.takes_input:
            _host(entrant, where, mode, asked, own_method)
        else:
            _watch(entrant, where, Randomization(**asked.randomization), seed or 0)
        return
    if not (mode or learner or sensor or asked.randomization) and where == WorldChoice(home):
        launch(home, lambda app: app.to_title(), seed)
        return
    drives, pinned = bool(method and method.needs_policy), None
    if learner:
        store = named(home, learner.partition("@")[0])
        if "@" in learner or (drives and not (store.exists() and store.read().recordings)):
            store, pinned = find_round(home, learner)
    else:
        vehicle = where.usual_vehicle()
        samples = vehicle.samples if method and method.labels else vehicle.samples[::-1]
        sample = named(home, samples[0]) if drives and samples else None
        store = (
            usual_learner(home, vehicle, sensor, drives) or sample or unnamed_learner(home, vehicle)
        )
    world, *others = where.worlds(store)
    config, more = PolicyChoice(sensor).config(store, world.vehicle), tuple(w.track for w in others)
    setup = Setup(store, config, world.track, more, asked, pinned, own_method=own_method)
    launch(home, lambda app: app.play(setup, mode or ("watch" if pinned else None)), seed)


def _host(
    entrant: Entrant,
    where: WorldChoice,
    mode: str,
    asked: RecipeChoice,
    own_method: type[Method] | None = None,
) -> None:
    """A driver that is no learner is corrected or raced. What is recorded stays in the home."""
    from corrigo.ui.launch import launch

    home = where.home
    policy, had = entrant.policy, set(home.recording_paths())
    setup = guest_setup(home, entrant.name, policy.config, where.one_of(entrant.worlds), policy)
    setup = replace(setup, asked=asked, own_method=own_method)
    launch(home, lambda app: app.play(setup, mode), asked.seed, trains=False)
    for path in sorted(set(home.recording_paths()) - had):
        notes.info(f"Saved {path}")


def _play_mode_of(method: type[Method]) -> PlayMode:
    if not method.play:
        raise UserError(f"The method {method.name} is not offered in the window. Use `teach`.")
    return method.play


def _watch(
    entrant: Entrant, where: WorldChoice, randomization: Randomization, seed: int = 0
) -> None:
    from corrigo.ui.monitor import watch_run

    start = randomization.start(world := where.one_of(entrant.worlds), Stream.PRACTICE.seed(seed))
    watch_run(alone(entrant.who, world, start))
