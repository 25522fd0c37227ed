"""`train`: behaviour cloning."""

from pathlib import Path
from typing import Annotated

import typer

from corrigo.cli import options, output
from corrigo.errors import UserError


def train(
    name: options.Name,
    recordings: Annotated[list[Path], typer.Argument(help="The recordings to learn from.")],
    sensor: options.Sensor = None,
    model: options.Model = None,
    loss: options.Loss = None,
    device: options.Device = "cpu",
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Clone recordings. A learner that exists keeps what it has and gains a round."""
    from corrigo.cli.choices import Wishes, learner_to_teach, refuse_own_module
    from corrigo.learn.labels import read_labels
    from corrigo.store.home import find_home
    from corrigo.store.recording import Recording
    from corrigo.store.roster import named

    at = find_home(home)
    paths = [at.find_recording(path) for path in recordings]
    opened = [Recording(path) for path in paths]
    # One recording with a throttle is enough to learn the throttle from.
    vehicle = min((r.header.vehicle for r in opened), key=lambda v: v.steering_only)
    design = Wishes(sensor, model, loss).design(named(at, name), vehicle)
    refuse_own_module(name, design)
    for recording in opened:
        design.require(recording.header.vehicle, name, recording.path)
        if not read_labels(recording).count:
            raise UserError(f"{recording.path}: the recording has no labels to learn from.")

    from corrigo.learn.pupil import Pupil
    from corrigo.learn.trainer import pick_device

    pick_device(device)
    folder = learner_to_teach(at, name, design)
    for path in paths:
        folder.add_recording(path)
    pupil = Pupil(folder, seed, device)
    with output.stages() as stage:
        round_ = pupil.retrain("bc", stage("Training"))
        exam = pupil.take_exam(round_, report=stage("Exam"))
    output.show(
        as_json,
        {
            "name": folder.name,
            "round": round_.round,
            "labels": round_.labels,
            "validation_loss": round_.validation_loss,
            "exam": exam,
        },
        f"{folder.name}, round {round_.round}: {round_.labels} labels, "
        f"validation loss {output.figure(round_.validation_loss)}",
        f"Exam on {', '.join(exam.tracks)}: {output.score_text(exam.score)}",
    )
