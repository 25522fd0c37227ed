"""Opening the window. pygame is only loaded when one of these is called."""

import msgspec

from corrigo.api.choices import Place, PolicyChoice, WorldChoice, notes
from corrigo.api.drivers import DriverLike, Entrant, at_home, is_driver_file, split_round
from corrigo.drivers import onnx_file
from corrigo.drivers.policy import Policy
from corrigo.learn.live import Setup
from corrigo.learn.modes import play_mode
from corrigo.run.exam import alone
from corrigo.run.randomization import NO_RANDOMIZATION, Randomization
from corrigo.run.seeds import Stream
from corrigo.store.home import Home, find_home
from corrigo.store.learners import pack
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.roster import (
    find_round,
    free_name,
    named,
    unnamed_learner,
    usual_learner,
)
from corrigo.world.physics import World


def watch(
    driver: DriverLike,
    track: Place | None = None,
    *,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> None:
    """Open a window in which `driver` drives, until it is closed."""
    where = WorldChoice(find_home(home), track, vehicle)
    _watch(Entrant.of(driver, where, sensor), where)


def race(
    driver: DriverLike,
    track: Place | None = None,
    *,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> None:
    """Open a window in which you race `driver` and four rivals."""
    where = WorldChoice(find_home(home), track, vehicle)
    _host(Entrant.of(driver, where, sensor), where, "race")


def guest_setup(
    home: Home, name: str, config: PolicyConfig, world: World, guest: Policy | None
) -> Setup:
    config = msgspec.structs.replace(config, vehicle=world.vehicle)
    return Setup(
        free_name(home, name),
        config,
        world.track,
        drills_when_clean=True,
        for_guest=True,
        guest=guest,
    )


def play(
    mode: str | None,
    learner: str | None,
    where: WorldChoice,
    sensor: str | None,
    randomization: Randomization,
    seed: int | None,
) -> None:
    """Open the game: at its title screen or, if anything has been chosen, in the workshop."""
    from corrigo.ui.launch import launch

    home, method = where.home, play_mode(mode)[1] if mode else None
    if learner and is_driver_file(learner, (pack.SUFFIX,)):
        learner, mode = at_home(home, learner).name + split_round(learner)[1], mode or "watch"
    elif learner and (":" in learner or is_driver_file(learner, (onnx_file.SUFFIX,))):
        entrant = Entrant.of(learner, where, sensor)
        if mode in (None, "watch"):
            _watch(entrant, where, randomization, seed or 0)
        else:
            _host(entrant, where, mode or "", seed)
        return
    if not (mode or learner or sensor) and (where, randomization) == (
        WorldChoice(home),
        NO_RANDOMIZATION,
    ):
        launch(home, lambda app: app.to_title(), seed)
        return
    drives, pinned = bool(method and method.needs_policy), None
    if learner:
        store = named(home, learner.partition("@")[0])
        if "@" in learner or (drives and not (store.exists() and store.read().recordings)):
            store, pinned = find_round(home, learner)
    else:
        vehicle = where.worlds()[0].vehicle
        samples = vehicle.samples if method and method.recorded_as else vehicle.samples[::-1]
        sample = named(home, samples[0]) if drives and samples else None
        store = (
            usual_learner(home, vehicle, sensor, drives) or sample or unnamed_learner(home, vehicle)
        )
    world, *others = where.worlds(store)
    config, more = PolicyChoice(sensor).config(store, world.vehicle), tuple(w.track for w in others)
    setup = Setup(store, config, world.track, randomization, pinned, more)
    launch(home, lambda app: app.play(setup, mode or ("watch" if pinned else None)), seed)


def _host(entrant: Entrant, where: WorldChoice, mode: str, seed: int | None = None) -> None:
    """A driver that is no learner is corrected or raced. What is recorded stays in the home."""
    from corrigo.ui.launch import launch

    home = where.home
    policy, had = entrant.policy, set(home.recording_paths())
    setup = guest_setup(home, entrant.name, policy.config, where.one_of(entrant.worlds), policy)
    launch(home, lambda app: app.play(setup, mode), seed, trains=False)
    for path in sorted(set(home.recording_paths()) - had):
        notes.info(f"Saved {path}")


def _watch(
    entrant: Entrant,
    where: WorldChoice,
    randomization: Randomization = NO_RANDOMIZATION,
    seed: int = 0,
) -> None:
    from corrigo.ui.monitor import watch_run

    start = randomization.start(world := where.one_of(entrant.worlds), Stream.PRACTICE.seed(seed))
    watch_run(alone(entrant.who, world, start))
