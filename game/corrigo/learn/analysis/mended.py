"""Finding a corner that teaching has mended: the old round fails, and the new one gets through."""

import itertools
from dataclasses import dataclass

from corrigo.drivers.policy import Policy, load_policy
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import Report, alone, between_respawns, drive_together, log_of, part_of
from corrigo.run.loop import Run
from corrigo.store.learners.learner import Round
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.physics import Failure, world_of
from corrigo.world.state import State, ticks

FINDING_MENDED = "Trying what it has learnt…"
EVERY_S = 1.5
MOST_STARTS = 32
LEAD_UP_S = (1.2, 4.5)
"""The old round must fail within this time of the start."""
LONGEST_S = 8.0
CLEAR_LENGTHS = 4
"""The new round must get this many vehicle lengths past the failure."""


@dataclass(frozen=True)
class Mended:
    """Both paths begin with the same state, and have a state for each tick."""

    track: Track
    failure: Failure
    old_round: int
    new_round: int
    before: list[State]
    after: list[State]


def find_mended(trainer: LearnerTrainer, old_number: int, report: Report) -> Mended | None:
    """Try both rounds from states that led up to the labels which only the newest has learnt."""
    learner = trainer.learner
    old, new = learner.rounds[old_number - 1], learner.rounds[-1]
    if new is old:
        return None
    old_policy, new_policy = (load_policy(trainer.store, round_) for round_ in (old, new))
    runs = [_run(old_policy, *start) for start in _starts(trainer, old)[:MOST_STARTS]]
    logs = [*map(log_of, runs)]
    drive_together(
        old_policy, runs, lambda r: 0 if r.failures else 1 - r.seconds / LEAD_UP_S[1],
        part_of(report, 0, 2),
    )  # fmt: skip
    failed = [
        (run.world.track, before, failure)
        for run, log in zip(runs, logs, strict=True)
        for before, failure in itertools.islice(between_respawns(log), 1)
        if failure and len(before) >= ticks(LEAD_UP_S[0])
    ]
    # A crash or a fall shows more than a stall does.
    for track, before, failure in sorted(failed, key=lambda each: each[2] == "stall"):
        run = _run(new_policy, track, before[0])
        log, clear_m = log_of(run), before[-1].progress + CLEAR_LENGTHS * run.world.vehicle.length_m
        while not run.failures and run.state.progress < clear_m and run.seconds < LONGEST_S:
            run.tick()
        if not run.failures and run.state.progress >= clear_m:
            after = next(between_respawns(log))[0]
            return Mended(track, failure, old.round, new.round, before, after)
    return None


def _starts(trainer: LearnerTrainer, old: Round) -> list[tuple[Track, State]]:
    """The first states of the recordings come first, as clips begin just before a trouble."""
    learnt = trainer.learner.ticks_of(old)
    found = []
    for each in trainer.dataset():
        first, labelled = learnt.get(each.name, 0), each.labels.labelled()
        if labelled[first:].any():
            states = [tick.state for tick in Recording(each.recording.path).ticks()]
            found += [
                (at - first, each.track, states[at])
                for at in range(first, len(labelled), ticks(EVERY_S))
                if labelled[at : at + ticks(LEAD_UP_S[1])].any()
            ]
    return [(track, state) for _, track, state in sorted(found, key=lambda each: each[0])]


def _run(policy: Policy, track: Track, start: State) -> Run:
    return alone(policy, world_of(track, policy.config.vehicle), start)
