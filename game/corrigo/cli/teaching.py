"""`teach`, `train` and `edit`: a learner gains a round."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from corrigo import names
from corrigo.cli import options, output
from corrigo.cli.options import METHOD, TEACHER, choice, flag, number, value
from corrigo.store.home import find_home

if TYPE_CHECKING:
    from corrigo.api.choices import PolicyChoice, WorldChoice
    from corrigo.store.learners.learner import Learner

Recordings = list[Path] | None


def teach(
    where: WorldChoice,
    kind: PolicyChoice,
    varied: dict[str, Any],
    name: options.Name,
    method: Annotated[
        str, value("METHOD", "One of the Methods below, or your own as module:Class.")
    ] = "dagger",
    teacher: options.Teacher = "expert",
    rounds: options.Rounds = 5,
    round_seconds: options.RoundSeconds = 40,
    round_steps: options.RoundSteps = None,
    exam_track: Annotated[
        list[str] | None, value("TRACK", "Examine here instead. May repeat.")
    ] = None,
    exam_laps: Annotated[
        int | None, number(0, 10_000, "Each round's exam has 20 to 300 laps. 0 skips it.")
    ] = None,
    start: Annotated[
        Literal["clone", "random"], choice("The policy that DAgger starts from.", METHOD)
    ] = "clone",
    beta: Annotated[
        float, number(0, 1, "The teacher's share of DAgger's first round.", METHOD)
    ] = 0,
    beta_decay: Annotated[float, number(0, 1, "Beta is multiplied by this a round.", METHOD)] = 0.5,
    speed: Annotated[float, number(0.25, 1, "Slow motion, for dagger.", METHOD)] = 1,
    rewind: Annotated[bool, flag("--rewind", "In takeover, a failure rewinds.", METHOD)] = False,
    whole_laps: Annotated[
        bool, flag("--whole-laps", "In takeover and dagger, do not cut to troubles.", METHOD)
    ] = False,
    calls_per_lap: Annotated[
        int, number(1, 20, "How often ask may call for help.", METHOD)
    ] = names.CALLS_PER_LAP,
    drill_at: Annotated[
        Literal["trouble", "random"], choice("Where drills start. random is a control.", METHOD)
    ] = "trouble",
    delay_ms: options.Delay = None,
    shift_ms: Annotated[
        float | None,
        number(0, names.MAX_DELAY_MS, "How late the teacher's labels are taken to be.", TEACHER),
    ] = None,
    plain: options.Plain = None,
    device: options.Device = "cpu",
    seed: options.OwnSeed = None,
    as_json: options.Json = False,
) -> None:
    """Teach a learner in rounds: collect labels, retrain on all of them, take the exam."""
    from corrigo.api.teaching import method_for, teach_learner
    from corrigo.drivers.teachers import teacher_in_words
    from corrigo.learn.config import TeachingConfig
    from corrigo.store.learners.recipe import RecipeChoice

    asked = {
        "start": start, "beta": beta, "beta_decay": beta_decay, "speed": speed, "rewind": rewind,
        "whole_laps": whole_laps,
        "calls_per_lap": calls_per_lap, "drill_at": drill_at, "round_steps": round_steps,
    }  # fmt: skip
    teaching = TeachingConfig(
        method_for(method, asked), rounds=rounds, round_seconds=round_seconds, exam_laps=exam_laps
    )
    with output.stages() as stage:
        store = teach_learner(
            name, teacher, teaching, RecipeChoice(seed, plain, varied), where, kind, stage=stage,
            exam_tracks=exam_track, delay_ms=delay_ms, label_delay_ms=shift_ms, device=device,
        )  # fmt: skip
    learner = store.read()
    rows = _rounds_of(learner)
    best, exam = learner.best and learner.best.round, learner.rounds[-1].exam
    headings = ["Round", "Labels", "Teacher time, s", "Failures per lap", "Lap time, s"]
    headings += ["Bumps", "Passes"] if learner.recipe.randomization.traffic else []
    shown = ([*row.values()][: len(headings) if row["same_exam"] else 3] for row in rows)
    how = f"plain {method}" if learner.recipe.is_plain else method
    who = "no teacher" if teaching.method.trains_alone else teacher_in_words(teacher)
    alone = ", ".join(str(r.round) for r in learner.rounds if r.is_finetuned)
    advice = f"Round {best} is the best. These exams picked it, so quote `eval` instead."
    output.show(
        as_json,
        {"name": store.name, "best_round": best, "rounds": rows},
        f"{store.name}: {how} with {who}",
        output.table(headings, shown),
        *([f"Trained alone, and so not by imitation only: round {alone}."] if alone else []),
        *([f"Examined on {', '.join(exam.tracks)}.", advice] if exam else []),
    )


def _rounds_of(learner: Learner) -> list[dict[str, object]]:
    return [
        {
            "round": r.round,
            "labels": r.labels,
            "teacher_seconds": r.teacher_seconds,
            "failures_per_lap": r.failures_per_lap,
            "mean_lap_s": r.exam.score.mean_lap_s if r.exam else None,
            "bumps": r.exam.score.bumps if r.exam else None,
            "passes": r.exam.score.passes if r.exam else None,
            "same_exam": r in learner.comparable,
            "plain": r.recipe.is_plain if r.recipe else None,
            "method": r.method_in_full(),
            "finetuned_steps": r.finetuned_steps,
        }
        for r in learner.rounds
    ]


def train(
    kind: PolicyChoice,
    name: options.Name,
    recordings: Annotated[list[Path], typer.Argument(help="The recordings to learn from.")],
    plain: options.Plain = None,
    device: options.Device = "cpu",
    seed: options.OwnSeed = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Clone recordings. A learner that exists keeps what it has and gains a round."""
    from corrigo.api import teaching
    from corrigo.store.learners.recipe import RecipeChoice

    with output.stages() as stage:
        store = teaching.train(
            name, recordings, find_home(home), kind, RecipeChoice(seed, plain), device, stage
        )
    round_ = store.read().rounds[-1]
    exam = round_.exam
    assert exam
    output.show(
        as_json,
        {
            "name": store.name,
            "round": round_.round,
            "labels": round_.labels,
            "validation_loss": round_.validation_loss,
            "exam": exam,
        },
        f"{store.name}, round {round_.round}: {round_.labels} labels, "
        f"validation loss {output.figure(round_.validation_loss)}",
        f"Exam on {', '.join(exam.tracks)}: {output.score_text(exam.score)}",
    )


def edit(
    name: Annotated[str, typer.Argument(help="The learner.")],
    drop: Annotated[
        Recordings, value("RECORDING", "Learn without this recording from now on.")
    ] = None,
    restore: Annotated[Recordings, value("RECORDING", "Undo a drop.")] = None,
    toggle_erasures: Annotated[
        Recordings, value("RECORDING", "Undo its erasures, or redo them.")
    ] = None,
    round_: Annotated[
        str | None, typer.Option("--round", help="Go back to this round, or to: best.")
    ] = None,
    method: options.OwnMethod = None,
    seed: options.OwnSeed = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Drop or restore recordings and retrain, or go back a round. Nothing is deleted."""
    from corrigo.api import teaching
    from corrigo.store.learners.recipe import RecipeChoice

    out, back, toggled = (
        [p.name for p in paths or []] for paths in (drop, restore, toggle_erasures)
    )
    with output.stages() as stage:
        store = teaching.edit(
            name, find_home(home), out, back, toggled, round_, RecipeChoice(seed), method, stage
        )
    learner = store.read()
    best = learner.best and learner.best.round
    output.show(
        as_json,
        {
            "name": store.name,
            "best_round": best,
            "recordings": learner.kept,
            "dropped": learner.dropped,
            "rounds": _rounds_of(learner),
        },
        f"{store.name} means round {best or 0} of {len(learner.rounds)}.",
        *(
            f"{'dropped' if each in learner.dropped else 'kept':8}{each}"
            for each in learner.recordings
        ),
    )
