"""`record`: a scripted demonstration."""

from corrigo import names
from corrigo.cli import options, output


def record(
    teacher: options.ScriptedTeacher = "expert",
    track: options.Tracks = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    laps: options.Laps = 1,
    vehicle: options.Vehicle = None,
    steering_only: options.SteeringOnly = False,
    starts: options.Starts = "onward",
    vary_grip: options.VaryGrip = 0,
    vary_mass: options.VaryMass = 0,
    vary_wind: options.VaryWind = 0,
    delay_ms: options.Delay = names.REACTION_MS,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Record a scripted teacher's demonstration, a file for each track."""
    from corrigo.cli.choices import worlds_for
    from corrigo.drivers.teachers import Scripted
    from corrigo.run.exam import alone, drive_laps
    from corrigo.run.loop import recorded
    from corrigo.run.seeds import Stream
    from corrigo.run.starts import Variety
    from corrigo.store.home import find_home
    from corrigo.tracks.catalog import Catalog
    from corrigo.world.referee import score

    catalog = Catalog(find_home(home).tracks, scale, reverse)
    folder, worlds = find_home(home).recordings, worlds_for(catalog, track, vehicle, steering_only)
    variety = Variety(starts, vary_grip, vary_mass, vary_wind)
    runs, paths = [], []
    with output.stages() as stage:
        for i, world in enumerate(worlds):
            start = variety.start(world, Stream.PRACTICE.seed(seed, 1, i))
            run = alone(Scripted(teacher, delay_ms), world, start)
            with recorded(
                run, folder, run.header("record", delay_ms * (teacher == "keys"))
            ) as path:
                drive_laps(run, laps, stage("Recording"))
            runs.append(run)
            paths.append(path)
    total, ticks = score((run.referee for run in runs), laps), sum(run.ticks for run in runs)
    output.show(
        as_json,
        {"path": paths[0], "paths": paths, "ticks": ticks, **output.score_keys(total)},
        f"{output.who(teacher)}: {output.score_text(total)}",
        *(f"Saved {path}" for path in paths),
    )
