"""Setting up a comparison of methods, the marking of hand-ins, and an experiment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from corrigo.api.choices import PolicyChoice, WorldChoice, notes
from corrigo.api.drivers import split_round, stored_round
from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.lab.compare import Comparison
from corrigo.lab.experiment.participant import Participant
from corrigo.lab.experiment.protocol import find_protocol, read_protocol
from corrigo.lab.experiment.results import Participation, Terms
from corrigo.lab.finding import finding
from corrigo.lab.marking.examiner import ExamTerms
from corrigo.lab.marking.hand_ins import HandIn, hand_ins
from corrigo.lab.marking.mark import Marking
from corrigo.lab.trial import Taught
from corrigo.learn.config import TeachingConfig
from corrigo.learn.executors import Stages
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.feature_matching import FeatureMatching
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import Recipe, RecipeChoice
from corrigo.store.lines import PERSON
from corrigo.tracks.catalog import drivable
from corrigo.world.physics import world_of

LEAST_LIMIT_S = 10
SLOWEST_SPEED = 15
"""A hand-in's exam is stopped if it runs at less than this many simulated seconds a second."""


def comparison(
    methods: Sequence[Method],
    learners: Sequence[str],
    teacher: str,
    where: WorldChoice,
    kind: PolicyChoice,
    *,
    seeds: range,
    rounds: int,
    round_seconds: float,
    laps: int,
    round_steps: int | None,
    delay_ms: float | None,
    plain: bool,
    traffic: int,
) -> Comparison:
    worlds, own = where.worlds(), {}
    tracks, vehicle = tuple(dict.fromkeys(world.track for world in worlds)), worlds[0].vehicle
    if len({each.name for each in tracks}) < len(tracks):
        raise UserError("Two of the tracks have the same name. Rename one.")
    if ":" in teacher:
        raise UserError("`compare` takes expert or a simulated player. Use `teach` with your own.")
    for name in learners:
        store, round_ = stored_round(where.home, name)
        theirs = store.read().config
        theirs.require(vehicle, name, tracks[0].name)
        if theirs.vehicle.axes != vehicle.axes:
            made = "without" if where.steering_only else "with"
            raise UserError(f"'{name}' was made {made} --steering-only. Compare it the same way.")
        taught = Taught.of(store, round_.round if split_round(name)[1] else None)
        is_finetuned = any(each.is_finetuned for each in taught.rounds)
        own[f"{name}, trained alone" if is_finetuned else name] = taught
    if alone := next((method.name for method in methods if method.trains_alone), None):
        raise UserError(
            f"{alone} is not imitation, and needs a taught learner. "
            f"Run `teach NAME --method {alone}`, and then give --learner NAME here."
        )
    if len({method.name for method in methods}) < len(methods):
        raise UserError("Two of the methods have the same name. Rename one.")
    methods = [
        replace(m, round_steps=round_steps) if round_steps and isinstance(m, FeatureMatching) else m
        for m in methods
    ]
    teaching = TeachingConfig(
        methods[0],
        tracks,
        RecipeChoice(None, plain, {"traffic": traffic}).applied_to(Recipe()),
        rounds=rounds,
        round_seconds=round_seconds,
    )
    config, who = kind.config(None, vehicle), teacher_for(teacher, delay_ms=delay_ms)
    return Comparison(methods, seeds, config, who, teaching, laps, own)


@contextmanager
def marking(
    files: Sequence[Path], where: WorldChoice, laps: int, seed: int, limit_s: float | None
) -> Iterator[Marking]:
    with finding(files) as found:
        if not (given := hand_ins(found)):
            raise UserError(f"There are no packs, ONNX files or participants' files in {files[0]}.")
        yield Marking(given, _exam_terms(given, where, laps, seed, limit_s))


def _exam_terms(
    given: Sequence[HandIn], where: WorldChoice, laps: int, seed: int, limit_s: float | None
) -> ExamTerms:
    """Without a track, participants drive their protocol's, and others the usual one."""
    terms = next((x.participation.terms for x in given if x.participation and not x.problem), None)
    if terms and not where.tracks:
        if where.vehicle or where.scale or where.reverse or where.steering_only:
            raise UserError(
                "Participants drive their protocol's world. To change it, give --track."
            )
        worlds = [world_of(drivable(terms.track, "The protocol's track"), terms.design.vehicle)]
    else:
        worlds = where.worlds(config=terms.design if terms else None)
    tracks = tuple(world.track for world in worlds)
    lap_s = sum(w.lap_s for w in worlds)
    limit_s = limit_s or round(LEAST_LIMIT_S + laps * lap_s / SLOWEST_SPEED)
    return ExamTerms(tracks, worlds[0].vehicle, laps, seed, limit_s, bool(terms))


def experiment(
    file: Path, number: int, teacher: str, home: Home, out: Path | None, stage: Stages
) -> Path:
    """Take one participant through a protocol, or on from where they stopped. Gives their file."""
    protocol = read_protocol(file := find_protocol(file))

    def beside(typed: str | None) -> str | None:
        """A file that a protocol names is sought in the protocol's folder first."""
        return str(file.parent / typed) if typed and (file.parent / typed).is_file() else typed

    world = WorldChoice(home, beside(protocol.track), beside(protocol.vehicle)).worlds()[0]
    # The participant's file is anonymous, so it keeps no path.
    protocol = msgspec.structs.replace(protocol, track=world.track.name, vehicle=world.vehicle.kind)
    terms = Terms(protocol, world.track.spec, config_for(world.vehicle))
    scripted = None if teacher.lower() == PERSON else teacher_for(teacher, terms.design)
    facts = Participation(
        terms=terms, participant=number, teacher=scripted.name if scripted else PERSON
    )
    participant = Participant.enrol(home, facts, out)
    if participant.has_finished:
        notes.info(f"Participant {number} has finished already.")
    elif scripted:
        participant.simulate(scripted, stage)
    else:
        from corrigo.ui.launch import launch
        from corrigo.ui.scenes.experiment import ExperimentDirector

        launch(participant.home, lambda app: ExperimentDirector(app, participant).go_on())
    if not participant.has_finished:
        raise UserError(
            f"Participant {number} has not finished. The same command goes on from here."
        )
    return participant.out
