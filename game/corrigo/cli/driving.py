"""`play`, `record` and `eval`: somebody drives."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from corrigo.cli import options, output

if TYPE_CHECKING:
    from corrigo.api.choices import WorldChoice


def play(
    where: WorldChoice,
    varied: dict[str, Any],
    mode: Annotated[
        str | None,
        typer.Option(
            parser=str.lower,
            metavar="MODE",
            help="Go straight into practise, record, drill, correct, dagger, ask, finetune, watch "
            "or race.",
        ),
    ] = None,
    learner: Annotated[
        str | None, typer.Option(help="NAME, NAME@3, module:function, FILE.onnx or FILE.corrigo.")
    ] = None,
    sensor: options.Sensor = None,
    method: options.OwnMethod = None,
    seed: options.OwnSeed = None,
) -> None:
    """Open the game: at its title screen, or with any of these choices in the Workshop."""
    from corrigo.api import window
    from corrigo.api.teaching import method_class
    from corrigo.store.learners.recipe import RecipeChoice

    kind, asked = method_class(method) if method else None, RecipeChoice(seed, None, varied)
    window.play(mode, kind, learner, where, sensor, asked)


def record(
    where: WorldChoice,
    varied: dict[str, Any],
    teacher: options.Teacher = "expert",
    laps: options.Laps = 1,
    delay_ms: options.Delay = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Record a scripted teacher's demonstration, a file for each track."""
    from corrigo.api import driving
    from corrigo.api.drivers import teacher_from
    from corrigo.drivers.teachers import teacher_in_words
    from corrigo.store.learners.config import config_for
    from corrigo.world.randomization import Randomization

    config = config_for(where.worlds()[0].vehicle).sensing_vehicles(bool(varied.get("traffic")))
    who = teacher_from(teacher, where, config, delay_ms)
    with output.stages() as stage:
        paths, ticks, score = driving.record(
            who, where, laps, seed, Randomization(**varied), stage("Recording")
        )
    output.show(
        as_json,
        {"path": paths[0], "paths": paths, "ticks": ticks, **output.score_keys(score)},
        f"{teacher_in_words(who.name)}: {output.score_text(score)}",
        *(f"Saved {path}" for path in paths),
    )


def evaluate(
    where: WorldChoice,
    varied: dict[str, Any],
    name: Annotated[
        str,
        typer.Argument(
            help="A learner, NAME@3 for its round 3, any teacher, FILE.onnx or FILE.corrigo."
        ),
    ],
    laps: options.Laps = 20,
    max_failures_per_lap: Annotated[
        float | None, options.number(0, 1e9, "Exit with status 1 above this.")
    ] = None,
    jobs: options.Jobs = None,
    sensor: options.Sensor = None,
    delay_ms: options.Delay = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Examine a learner or a scripted teacher, driving alone."""
    from corrigo.api.drivers import Entrant
    from corrigo.drivers.teachers import teacher_in_words
    from corrigo.run.exam import poisson_interval
    from corrigo.world.randomization import Randomization

    entrant = Entrant.of(name, where, sensor, delay_ms, varied.get("traffic", 0))
    with output.stages() as stage:
        result = entrant.examine(
            laps, seed, Randomization(**varied), stage("Exam"), jobs, may_spawn=True
        )
    score, driven = result.score, entrant.worlds[0].vehicle
    tracks = [(w.track.name, each) for w, each in zip(entrant.worlds, result.by_track, strict=True)]
    low, high = poisson_interval(score.failures, score.laps)
    where_text = tracks[0][0] if len(tracks) == 1 else f"{len(tracks)} tracks"
    warnings = []
    if not driven.is_standard:
        warnings.append(f"Its {driven.words.noun} is not the standard one.")
    if entrant.is_finetuned:
        warnings.append("This round has trained alone, so not all of its skill is from imitation.")
    if score.laps < laps * len(tracks):
        warnings.append("It failed so often that the exam was stopped early.")
    output.show(
        as_json,
        {
            "name": entrant.name,
            "round": entrant.round,
            "finetuned": entrant.is_finetuned,
            **output.score_keys(score),
            "ci95": [low, high],
            "tracks": [{"name": each, **output.score_keys(its)} for each, its in tracks],
            "vehicle": driven.kind,
            "standard_vehicle": driven.is_standard,
            "sim_seconds": result.sim_seconds,
            "wall_seconds": result.wall_seconds,
        },
        f"{teacher_in_words(entrant.name)} on {where_text}: {output.score_text(score)}",
        *(f"  {each}: {output.score_text(its)}" for each, its in tracks if len(tracks) > 1),
        f"95% interval: {low:.2f} to {high:.2f} failures per lap",
        *warnings,
    )
    if max_failures_per_lap is not None and score.failures / score.laps > max_failures_per_lap:
        raise typer.Exit(1)
