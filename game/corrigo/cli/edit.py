"""`edit`: take something back from a learner, or undo that."""

from pathlib import Path
from typing import Annotated

import typer

from corrigo.cli import options, output

Recordings = list[Path] | None


def edit(
    name: Annotated[str, typer.Argument(help="The learner.")],
    drop: Annotated[
        Recordings, typer.Option(help="Learn without this recording from now on.")
    ] = None,
    restore: Annotated[Recordings, typer.Option(help="Undo a drop.")] = None,
    toggle_erasures: Annotated[
        Recordings, typer.Option(help="Undo its erasures, or redo them.")
    ] = None,
    round_: Annotated[
        str | None, typer.Option("--round", help="Go back to this round, or to: best.")
    ] = None,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Drop or restore recordings and retrain, or go back a round. Nothing is deleted."""
    from corrigo.cli.choices import learner_to_teach
    from corrigo.learn import undo
    from corrigo.store.home import find_home
    from corrigo.store.roster import existing, find_round

    at = find_home(home)
    folder = existing(at, name)
    chosen = None if round_ in (None, "best") else find_round(at, f"{name}@{round_}")[1].round
    out, back, toggled = (
        [path.name for path in paths or []] for paths in (drop, restore, toggle_erasures)
    )
    # Every name is checked before anything is changed.
    undo.dropping(folder.read(), out, back + toggled)
    if out or back or toggled or round_:
        old_names = folder.read().recordings
        folder = learner_to_teach(at, folder.name, folder.read().design)
        # A sample's recordings may get other names as they are copied home.
        now = dict(zip(old_names, folder.read().recordings, strict=False))
        folder.change(
            lambda old: undo.dropping(old, map(now.__getitem__, out), map(now.__getitem__, back))
        )
        for each in toggled:
            undo.toggle_erasures(at.recordings / now[each])
    if out or back or toggled:
        from corrigo.learn.pupil import Pupil

        pupil = Pupil(folder, seed)
        if pupil.has_new_labels():
            with output.stages() as stage:
                pupil.take_exam(pupil.retrain("edit", stage("Training")), report=stage("Exam"))
        else:
            output.note("It was not retrained: it has no labels that it has not learnt.")
    if round_:
        undo.go_back(folder, chosen)

    learner = folder.read()
    best = learner.best and learner.best.round
    output.show(
        as_json,
        {
            "name": folder.name,
            "best_round": best,
            "recordings": learner.kept,
            "dropped": learner.dropped,
        },
        f"{folder.name} means round {best or 0} of {len(learner.rounds)}.",
        *(
            f"{'dropped' if each in learner.dropped else 'kept':8}{each}"
            for each in learner.recordings
        ),
    )
