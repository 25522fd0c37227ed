"""From the files that were found to hand-ins. A model is only run in the examiner's process."""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from corrigo.drivers.graph import MAX_BYTES
from corrigo.drivers.onnx_data import whole_model
from corrigo.errors import UserError, describe
from corrigo.lab.experiment.results import Participation, read_result
from corrigo.lab.finding import LEARNER, Found, repeats_of_participants
from corrigo.lab.marking.copies import WeightDigests, weight_digests
from corrigo.store import versioned
from corrigo.store.learners import pack
from corrigo.store.learners.learner import FORMAT, Learner

Members = dict[str, bytes]
"""A pack's learner with the files of its best round, or the one ONNX model."""

MOST_HAND_INS = 5000
WHOLE_MODEL = "whole.onnx"
WANTED = "a pack from `corrigo pack`, or an ONNX file"
CHECKPOINT = (
    "it holds a network's weights as torch or pickle saves them, which cannot drive without "
    f"running the student's code. Ask for {WANTED}"
)
_GRAPH = re.compile(r"(model|round-[0-9]{1,6})\.onnx")


@dataclass(frozen=True)
class HandIn:
    """One driver to be marked. It holds no weights, so that a whole class fits in memory."""

    file: str
    student: str | None
    problem: str | None = None
    read: Callable[[], Members] = dict
    digest: str = ""
    """A digest of all that `read` gives."""
    weights: WeightDigests = frozenset()
    participation: Participation | None = None
    condition: str | None = None


def hand_ins(found: Sequence[Found]) -> list[HandIn]:
    """Every pack, model and participant's condition, and a reason for each student with none."""
    by_student = defaultdict(list)
    for each in found:
        by_student[each.student].append(each)
    files = [file for student, own in by_student.items() for file in _worth_a_row(student, own)]
    if len(files) > MOST_HAND_INS:
        raise UserError(f"One command marks at most {MOST_HAND_INS:,} hand-ins.")
    repeats = repeats_of_participants(files)
    read = [
        replace(each, problem=repeats.get(file.name, each.problem))
        for file in files
        for each in _read(file)
    ]
    return list(_of_one_study(read))


def _worth_a_row(student: str | None, files: list[Found]) -> list[Found]:
    """Those of a student's files that get a row. Others, such as their code, are passed over."""
    drivers = [each for each in files if each.kind in ("pack", "model", "participant")]
    unusable = [each for each in files if each.kind in ("unreadable", "checkpoint")]
    if not student:
        return drivers + unusable
    if drivers:
        return drivers + [x for x in unusable if x.name.lower().endswith((pack.SUFFIX, ".onnx"))]
    if unusable:
        return [min(unusable, key=lambda each: each.kind != "unreadable")]
    names = ", ".join(each.name.rpartition("/")[2] for each in files[:5] if each.path.is_file())
    problem = f"the student handed in {names or 'nothing'}, and not {WANTED}"
    return [replace(files[0], kind="unreadable", problem=problem)]


def _read(file: Found) -> list[HandIn]:
    blank = HandIn(file.name, file.student)
    if file.kind in ("unreadable", "checkpoint"):
        return [replace(blank, problem=file.problem or CHECKPOINT)]
    if file.kind == "model":
        return [_measured(blank, partial(_model_in, file))]
    if file.kind == "pack":
        return [_measured(blank, partial(_learner_in, file.path))]
    try:
        facts, packs = read_result(file.path)
    except (UserError, OSError) as error:
        return [replace(blank, problem=describe(error))]
    return [
        _measured(
            replace(blank, participation=facts, condition=name),
            partial(_condition_in, file.path, name),
        )
        for name in packs
    ]


def _measured(blank: HandIn, read: Callable[[], Members]) -> HandIn:
    """Read the hand-in once, and keep only its digests."""
    try:
        members = read()
    except (UserError, OSError) as error:
        return replace(blank, problem=describe(error))
    except MemoryError:
        return replace(blank, problem="it needs too much memory")
    digest = repr({name: hashlib.sha256(data).hexdigest() for name, data in members.items()})
    if WHOLE_MODEL in members:
        weights = weight_digests(members[WHOLE_MODEL])
    else:
        stem = f"round-{_rounds_that_drive(members[LEARNER])[-1]}"
        graph = members.get(f"{stem}.onnx") or members.get("model.onnx", b"")
        weights = weight_digests(graph, members.get(f"{stem}.safetensors", b""))
    return replace(blank, read=read, digest=digest, weights=weights)


def _model_in(file: Found) -> Members:
    return {WHOLE_MODEL: whole_model(file.name.rpartition("/")[2], file.folder)}


def _condition_in(path: Path, condition: str) -> Members:
    return _learner_in(io.BytesIO(read_result(path)[1][condition]))


def _learner_in(file: Path | IO[bytes]) -> Members:
    if not (learner := pack.read_members(file, LEARNER.__eq__, MAX_BYTES)):
        raise UserError("this zip file is not a packed learner")
    names = {f"round-{number}.safetensors" for number in _rounds_that_drive(learner[LEARNER])}
    return learner | pack.read_members(file, lambda n: n in names or _GRAPH.fullmatch(n), MAX_BYTES)


def _rounds_that_drive(learner: bytes) -> range:
    """The best round, or all up to it if it is a mixture of them."""
    if not (best := versioned.decode(learner, Learner, FORMAT, LEARNER, "learner").best):
        raise UserError("it has not learnt anything")
    return range(1 if best.mixture else best.round, best.round + 1)


def _of_one_study(given: Sequence[HandIn]) -> Iterator[HandIn]:
    """Only participants of one protocol are pooled, and simulated players never with people."""
    taking_part = [(x.file, x.participation) for x in given if x.participation and not x.problem]
    first = min(taking_part, key=lambda each: each[1].is_simulated, default=None)
    for each in given:
        problem = each.problem
        if first and each.participation and not problem:
            if each.participation.is_simulated != first[1].is_simulated:
                problem = (
                    f"it is a simulated player's, and {first[0]} is a person's. Mark them apart"
                )
            elif each.participation.terms != first[1].terms:
                problem = f"its protocol is not that of {first[0]}. Mark them apart"
        yield replace(each, problem=problem)
