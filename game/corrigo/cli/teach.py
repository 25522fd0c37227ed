"""`teach`: whole rounds with a scripted teacher."""

from typing import Annotated, Literal

import typer

from corrigo import names
from corrigo.cli import options, output
from corrigo.errors import UserError


def teach(
    name: options.Name,
    method: Annotated[names.MethodName, options.choice("How labels are collected.")] = "dagger",
    teacher: options.Teacher = "expert",
    track: options.Tracks = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    rounds: options.Rounds = 5,
    round_seconds: options.RoundSeconds = 40,
    round_steps: options.RoundSteps = names.ROUND_STEPS,
    exam_track: Annotated[
        list[str] | None, typer.Option(help="Examine here instead. May repeat.")
    ] = None,
    exam_laps: Annotated[
        int, typer.Option(min=0, max=10_000, help="Of each round's exam, in all. 0 skips it.")
    ] = names.EXAM_LAPS,
    start: Annotated[
        Literal["clone", "random"], options.choice("The policy that DAgger starts from.")
    ] = "clone",
    beta: Annotated[
        float, options.number(0, 1, "The teacher's share of DAgger's first round.")
    ] = 0,
    beta_decay: Annotated[float, options.number(0, 1, "Beta is multiplied by this a round.")] = 0.5,
    speed: Annotated[float, options.number(0.25, 1, "Slow motion, for dagger.")] = 1,
    rewind: Annotated[
        bool, typer.Option("--rewind", help="In takeover, a failure rewinds.")
    ] = False,
    calls_per_lap: Annotated[
        int, typer.Option(min=1, max=20, help="ask's budget.")
    ] = names.CALLS_PER_LAP,
    drill_at: Annotated[
        Literal["trouble", "random"], options.choice("Where drills start. random is a control.")
    ] = "trouble",
    delay_ms: options.Delay = names.REACTION_MS,
    shift_ms: Annotated[
        float | None,
        options.number(0, names.MAX_DELAY_MS, "How late labels are taken to be: 250 for keys."),
    ] = None,
    vehicle: options.Vehicle = None,
    steering_only: options.SteeringOnly = False,
    starts: options.Starts = "onward",
    vary_grip: options.VaryGrip = 0,
    vary_mass: options.VaryMass = 0,
    vary_wind: options.VaryWind = 0,
    sensor: options.Sensor = None,
    model: options.Model = None,
    loss: options.Loss = None,
    device: options.Device = "cpu",
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Teach a learner in rounds: collect labels, retrain on all of them, take the exam."""
    from corrigo.cli.choices import (
        Wishes,
        learner_to_teach,
        refuse_if_done,
        refuse_own_module,
        worlds_for,
    )
    from corrigo.drivers.teachers import teacher_for
    from corrigo.run.starts import Variety
    from corrigo.store.home import find_home
    from corrigo.store.roster import named
    from corrigo.tracks.catalog import Catalog
    from corrigo.world.vehicles import VEHICLES

    catalog = Catalog(find_home(home).tracks, scale, reverse)
    for option, given, *owners in (
        ("--start random", start == "random", "dagger", "interactive-bc"),
        ("--beta", beta > 0, "dagger", "interactive-bc"),
        ("--round-steps", round_steps != names.ROUND_STEPS, "feature-matching", "gail"),
        ("--speed", speed < 1, "dagger"),
        ("--rewind", rewind, "takeover"),
        ("--calls-per-lap", calls_per_lap != names.CALLS_PER_LAP, "ask"),
        ("--drill-at", drill_at == "random", "drill"),
    ):
        if given and method not in owners:
            raise UserError(f"{option} is for --method {' or '.join(owners)} only.")
    at = find_home(home)
    old = named(at, name)
    worlds = worlds_for(catalog, track, vehicle, steering_only, old)
    design = Wishes(sensor, model, loss).design(old, worlds[0].vehicle)
    refuse_own_module(name, design)
    scripted = teacher_for(teacher, design, delay_ms)
    exam_worlds = worlds_for(catalog, exam_track, design.vehicle.kind) if exam_track else []
    for world in exam_worlds if not vehicle else []:
        design.require(VEHICLES[world.track.spec.vehicle], name, world.track.name)
    refuse_if_done(old, rounds)

    from corrigo.learn import teach as teaching
    from corrigo.learn.methods import Ways
    from corrigo.learn.pupil import Pupil
    from corrigo.learn.trainer import pick_device

    pick_device(device)
    folder = learner_to_teach(at, name, design)
    course = teaching.Course(
        method,
        scripted,
        tuple(world.track for world in worlds),
        rounds,
        round_seconds,
        tuple(world.track for world in exam_worlds),
        exam_laps,
        shift_ms=names.REACTION_MS * scripted.is_keys if shift_ms is None else shift_ms,
        from_random=start == "random",
        beta=beta,
        beta_decay=beta_decay,
        ways=Ways(rewind, speed, calls_per_lap, drill_at == "random", round_steps),
        variety=Variety(starts, vary_grip, vary_mass, vary_wind),
    )
    with output.stages() as stage:
        teaching.teach(Pupil(folder, seed, device), course, stage)

    learner = folder.read()
    rows = [
        {
            "round": r.round,
            "labels": r.labels,
            "teacher_seconds": r.teacher_seconds,
            "failures_per_lap": r.failures_per_lap,
            "mean_lap_s": r.exam.score.mean_lap_s if r.exam else None,
        }
        for r in learner.rounds
    ]
    best = learner.best.round if learner.best else None
    advice = f"Round {best} is the best. These exams picked it, so quote `eval` instead."
    headings = ["Round", "Labels", "Teacher time, s", "Failures per lap", "Lap time, s"]
    output.show(
        as_json,
        {"name": folder.name, "best_round": best, "rounds": rows},
        f"{folder.name}: {method} with {output.who(scripted.name)}",
        output.table(headings, (row.values() for row in rows)),
        *([advice] if exam_laps else []),
    )
