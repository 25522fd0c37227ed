"""The one file that a participant ends with. It holds no name, path, date or time."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from corrigo.errors import UserError
from corrigo.lab.experiment.protocol import Protocol
from corrigo.store import versioned
from corrigo.store.learners import pack
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import PERSON
from corrigo.tracks.spec import TrackSpec

FORMAT = 1
MANIFEST = "participant.json"
MAX_BYTES = 200_000_000


class Terms(Struct, frozen=True):
    """What must be the same for all participants whose results are pooled."""

    protocol: Protocol
    track: TrackSpec
    design: PolicyConfig


class Participation(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    terms: Terms
    participant: Annotated[int, Meta(ge=1)]
    teacher: Annotated[str, Meta(max_length=80)]
    done: tuple[str, ...] = ()
    """The steps that are over. The recordings tell how far each condition has got."""
    reaction_ms: float | None = None

    @property
    def is_simulated(self) -> bool:
        return self.teacher != PERSON

    def is_same_participant(self, other: Participation) -> bool:
        """A simulated player who tried the protocol is never the person with that number."""
        ours, theirs = ((x.participant, x.is_simulated, x.terms) for x in (self, other))
        return ours == theirs


def decode_participation(data: bytes, where: object) -> Participation:
    return versioned.decode(data, Participation, FORMAT, where, "participant's file")


def read_result(path: Path) -> tuple[Participation, dict[str, bytes]]:
    """The participant's facts, and a pack for each condition."""
    members = pack.read_members(
        path, lambda name: name.endswith((MANIFEST, pack.SUFFIX)), MAX_BYTES
    )
    facts = decode_participation(members.get(MANIFEST, b""), MANIFEST)
    conditions: tuple[str, ...] = facts.terms.protocol.conditions
    packs = {name: members.get(name + pack.SUFFIX, b"") for name in conditions}
    if not all(packs.values()):
        raise UserError("a condition's learner is missing from it")
    return facts, packs
