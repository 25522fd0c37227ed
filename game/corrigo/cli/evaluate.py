"""`eval`: an exam on the test seeds."""

from typing import Annotated

import typer

from corrigo import names
from corrigo.cli import options, output


def evaluate(
    name: Annotated[
        str, typer.Argument(help="A learner, NAME@3, expert, keys or module:function.")
    ],
    track: options.Tracks = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    laps: options.Laps = 20,
    max_failures_per_lap: Annotated[
        float | None, options.number(0, 1e9, "Exit with status 1 above this.")
    ] = None,
    vehicle: options.Vehicle = None,
    steering_only: options.SteeringOnly = False,
    starts: options.Starts = "onward",
    vary_grip: options.VaryGrip = 0,
    vary_mass: options.VaryMass = 0,
    vary_wind: options.VaryWind = 0,
    sensor: options.Sensor = None,
    delay_ms: options.Delay = names.REACTION_MS,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Examine a learner or a scripted teacher, driving alone."""
    from corrigo.cli.choices import Wishes, worlds_for
    from corrigo.drivers.actor import Actor
    from corrigo.drivers.policy import load_policy
    from corrigo.drivers.teachers import Scripted, teacher_for
    from corrigo.run.exam import examine, poisson_interval
    from corrigo.run.seeds import Stream
    from corrigo.run.starts import Variety
    from corrigo.store.design import design_for
    from corrigo.store.home import find_home
    from corrigo.store.roster import find_round
    from corrigo.tracks.catalog import Catalog

    catalog = Catalog(find_home(home).tracks, scale, reverse)
    is_learner = ":" not in name and name.lower() not in ("expert", "keys")
    found = find_round(find_home(home), name) if is_learner else None
    worlds = worlds_for(catalog, track, vehicle, steering_only, found[0] if found else None)
    driver: Actor | Scripted
    if found:
        Wishes(sensor, None, None).design(found[0], worlds[0].vehicle)
        driver, name = load_policy(*found), f"{found[0].name}@{found[1].round}"
    else:
        driver = teacher_for(name, design_for(worlds[0].vehicle, sensor), delay_ms)
        name = driver.name
    variety = Variety(starts, vary_grip, vary_mass, vary_wind)
    with output.stages() as stage:
        result = examine(driver, worlds, laps, Stream.TEST, seed, stage("Exam"), variety)

    score = result.score
    low, high = poisson_interval(score.failures, score.laps)
    early = ["It failed so often that the exam was stopped early."]
    output.show(
        as_json,
        {
            "name": name,
            **output.score_keys(score),
            "ci95": [low, high],
            "sim_seconds": result.sim_seconds,
            "wall_seconds": result.wall_seconds,
        },
        f"{output.who(name)}: {output.score_text(score)}",
        f"95% interval: {low:.2f} to {high:.2f} failures per lap",
        *(early if score.laps < laps * len(worlds) else []),
    )
    if max_failures_per_lap is not None and score.failures / score.laps > max_failures_per_lap:
        raise typer.Exit(1)
