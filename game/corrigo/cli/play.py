"""`play`: open the window."""

from typing import Annotated

import typer

from corrigo import names
from corrigo.cli import options
from corrigo.errors import UserError

SAMPLES = {
    "car": {"correct": "sample-cloned", "watch": "sample-corrected"},
    "quad": {"correct": "sample-quad", "watch": "sample-quad"},
}


def play(
    mode: Annotated[names.PlayMode | None, options.choice("Go straight into this run.")] = None,
    learner: Annotated[str | None, typer.Option(help="NAME, NAME@3 or module:function.")] = None,
    track: options.Tracks = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    vehicle: options.Vehicle = None,
    steering_only: options.SteeringOnly = False,
    starts: options.Starts = "onward",
    vary_grip: options.VaryGrip = 0,
    vary_mass: options.VaryMass = 0,
    vary_wind: options.VaryWind = 0,
    sensor: options.Sensor = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the gusts and training.")] = None,
    home: options.Home = None,
) -> None:
    """Open the game: at its title screen, or with any of these choices in free play."""
    from corrigo.cli.choices import Wishes, refuse_own_module, worlds_for
    from corrigo.drivers.actor import import_function
    from corrigo.learn.live import Setup
    from corrigo.run.exam import alone
    from corrigo.run.seeds import Stream
    from corrigo.run.starts import Variety
    from corrigo.store.design import design_for
    from corrigo.store.home import find_home
    from corrigo.store.roster import find_round, named, newcomer, usual_learner
    from corrigo.tracks.catalog import Catalog
    from corrigo.ui.launch import launch
    from corrigo.ui.monitor import watch_run

    catalog = Catalog(find_home(home).tracks, scale, reverse)
    if learner and ":" in learner:
        if mode not in (None, "watch"):
            raise UserError(f"A function can be watched, and --mode {mode} needs a learner.")
        world = worlds_for(catalog, track, vehicle, steering_only)[0]
        start = Variety(starts, vary_grip, vary_mass, vary_wind).start(
            world, Stream.PRACTICE.seed(seed or 0)
        )
        watch_run(alone(import_function(learner, design_for(world.vehicle, sensor)), world, start))
        return
    at, drives = find_home(home), mode not in (None, "practise", "record")
    pinned = None
    if learner:
        folder = named(at, learner.partition("@")[0])
        if "@" in learner or (drives and not (folder.exists() and folder.read().recordings)):
            folder, pinned = find_round(at, learner)
    else:
        wanted = worlds_for(catalog, track, vehicle, steering_only)[0].vehicle
        usual = usual_learner(at, wanted, sensor, taught=drives)
        sample = SAMPLES[wanted.kind]["watch" if mode in ("watch", "race") else "correct"]
        folder = usual or (named(at, sample) if drives else newcomer(at, wanted.kind))
    world, *others = worlds_for(catalog, track, vehicle, steering_only, folder)
    design = Wishes(sensor, None, None).design(folder, world.vehicle)
    refuse_own_module(folder.name, design)
    variety = Variety(starts, vary_grip, vary_mass, vary_wind)
    more = tuple(other.track for other in others)
    setup = Setup(folder, design, world.track, variety, pinned, more)
    mode = mode or ("watch" if pinned else None)
    options_given = (learner, track, scale, reverse, vehicle, sensor, steering_only)
    chosen = mode or any(options_given) or variety != Variety()
    launch(at, lambda app: app.play(setup, mode) if chosen else app.to_title(), seed)
