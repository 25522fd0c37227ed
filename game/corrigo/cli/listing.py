"""`list`: what the home folder holds."""

from pathlib import Path

from corrigo.cli import options, output
from corrigo.errors import UserError, describe


def listing(home: options.Home = None, as_json: options.Json = False) -> None:
    """List the recordings and learners. A bad file is reported, and hides no other."""
    from corrigo.learn.labels import read_labels
    from corrigo.store.home import find_home
    from corrigo.store.recording import Recording
    from corrigo.store.roster import visible

    at = find_home(home)
    learners: list[dict[str, object]] = []
    shipped: list[dict[str, object]] = []
    recordings, problems = [], []
    for path in at.recording_paths():
        try:
            recording = Recording(path)
            header, labels = recording.header, read_labels(recording)
        except (UserError, OSError) as error:
            problems.append(describe(error))
            continue
        recordings.append(
            {
                "path": path,
                "track": header.track.name,
                "mode": header.mode,
                "teacher": header.teacher,
                "ticks": labels.ticks,
                "labels": labels.count,
            }
        )
    for folder in visible(at):
        try:
            learner = folder.read()
        except (UserError, OSError) as error:
            problems.append(describe(error))
            continue
        row = {
            "name": folder.name,
            "vehicle": learner.design.vehicle.kind,
            "sensor": learner.design.sensor.name,
            "rounds": len(learner.rounds),
            "best_round": learner.best and learner.best.round,
            "failures_per_lap": learner.best and learner.best.failures_per_lap,
        }
        (learners if folder.home == at else shipped).append(row)

    output.show(
        as_json,
        {
            "home": at.root,
            "recordings": recordings,
            "learners": learners,
            "shipped": shipped,
            "problems": problems,
        },
        f"Home: {at.root}\n",
        output.table(
            ["Recording", "Track", "Mode", "Teacher", "Ticks", "Labels"],
            ([Path(str(row["path"])).name, *list(row.values())[1:]] for row in recordings),
        )
        if recordings
        else "No recordings yet.",
        "",
        output.table(
            ["Learner", "Vehicle", "Sensor", "Rounds", "Best", "Failures per lap"],
            (row.values() for row in learners + shipped),
        ),
    )
    for problem in problems:
        output.note(f"Skipped {problem}")
