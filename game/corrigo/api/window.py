"""Opening the window. pygame is only loaded when one of these is called."""

from corrigo.api.choices import Place, PolicyChoice, WorldChoice
from corrigo.api.driving import Driver, Entrant
from corrigo.errors import UserError
from corrigo.learn.live import Setup
from corrigo.learn.modes import play_mode
from corrigo.run.exam import alone
from corrigo.run.randomization import NO_RANDOMIZATION, Randomization
from corrigo.run.seeds import Stream
from corrigo.store.home import find_home
from corrigo.store.learners.roster import find_round, named, unnamed_learner, usual_learner


def watch(
    driver: Driver,
    track: Place | None = None,
    *,
    vehicle: str | None = None,
    sensor: str | None = None,
    home: Place | None = None,
) -> None:
    """Open a window in which `driver` drives, until it is closed."""
    _watch(Entrant.of(driver, WorldChoice(find_home(home), track, vehicle), sensor))


def play(
    mode: str | None,
    learner: str | None,
    where: WorldChoice,
    sensor: str | None,
    randomization: Randomization,
    seed: int | None,
) -> None:
    """Open the game: at its title screen or, if anything has been chosen, in free play."""
    from corrigo.ui.launch import launch

    home, method = where.home, play_mode(mode)[1] if mode else None
    if learner and ":" in learner:
        if mode not in (None, "watch"):
            raise UserError(f"A function can be watched, and --mode {mode} needs a learner.")
        _watch(Entrant.of(learner, where, sensor), randomization, seed or 0)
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


def _watch(
    entrant: Entrant, randomization: Randomization = NO_RANDOMIZATION, seed: int = 0
) -> None:
    from corrigo.ui.monitor import watch_run

    start = randomization.start(world := entrant.worlds[0], Stream.PRACTICE.seed(seed))
    watch_run(alone(entrant.who, world, start))
