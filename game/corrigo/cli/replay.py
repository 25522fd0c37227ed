"""`replay`: simulate a recording again and check it."""

from pathlib import Path
from typing import Annotated

import typer

from corrigo.cli import options, output
from corrigo.cli.options import flag, number, value
from corrigo.store.home import find_home


def replay(
    recording: Annotated[Path, typer.Argument(help="The recording to check.")],
    learner: Annotated[
        str | None, typer.Option(help="Also try this learner on the labels, and from the start.")
    ] = None,
    window: Annotated[bool, flag("--window", "Open it in the viewer.")] = False,
    video: Annotated[Path | None, value("FILE", "Film it: .webm, .gif or .webp.")] = None,
    from_s: Annotated[float, number(0, 1e9, "The video starts at this second.")] = 0,
    to_s: Annotated[
        float, typer.Option(min=0, show_default=False, help="And ends at this one.")
    ] = 1e9,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Simulate the recorded actions again. Exit with status 1 if the states do not match."""
    from corrigo.api import driving
    from corrigo.drivers.teachers import teacher_in_words
    from corrigo.learn.analysis.open_loop import action_error, closed_loop
    from corrigo.learn.data.labels import read_labels
    from corrigo.learn.data.trajectory import Trajectory
    from corrigo.store.recording import Recording

    at = find_home(home)
    path = at.find_recording(recording)
    policy = driving.load_policy(learner, home=home) if learner else None
    opened = Recording(path)
    if policy and learner:
        policy.config.require(opened.header.vehicle, learner, path)
    with output.stages() as stage:
        found = driving.replay(path, report=stage("Replaying"))
    labels = read_labels(Recording(path)).count
    facts = {
        "ticks": found.ticks,
        "labels": labels,
        "matches": found.matches,
        "max_error_m": found.max_error_m,
        "first_mismatch": found.first_mismatch,
        **output.score_keys(found.score),
    }
    verdict = {
        True: "The simulation matches the recording.",
        False: f"MISMATCH: tick {found.first_mismatch} does not lead to the recorded state.",
        None: f"It cannot be checked: it was recorded under physics {opened.header.physics}.",
    }[found.matches]
    if found.matches is None and as_json:
        output.note(verdict)
    lines = [
        f"{found.ticks} ticks and {labels} labels from {teacher_in_words(opened.header.teacher)}",
        output.score_text(found.score),
        verdict,
    ]
    if policy:
        error = action_error(policy, Trajectory(path, policy.config))
        own = closed_loop(policy, Recording(path), found.ticks)
        facts |= {"action_error": error, "closed_loop": output.score_keys(own)}
        lines += [
            f"{learner} on these labels: root-mean-square error {output.figure(error)}",
            f"{learner} alone from the same start: {output.score_text(own)}",
        ]
    if video:
        _film(path, video, from_s, to_s)
        facts["video"] = video
        lines.append(f"Saved {video}")
    output.show(as_json, facts, *lines)
    if window:
        from corrigo.ui.launch import launch
        from corrigo.ui.scenes.library.viewer import Viewer

        launch(at, lambda app: app.show(Viewer(app, path.resolve(), app.to_title)))
    if found.matches is False:
        raise typer.Exit(1)


def _film(recording: Path, video: Path, from_s: float, to_s: float) -> None:
    from corrigo.learn.data.timeline import Timeline
    from corrigo.ui.video import film
    from corrigo.world.state import ticks

    timeline = Timeline(recording)
    end = min(ticks(min(to_s, 1e9)), len(timeline.ticks))
    with output.stages() as stage:
        report = stage("Filming")
        for done in film(timeline, video, ticks(from_s), end):
            report(done)
