"""One participant's way through a protocol. All of it is on disk, so a crash loses nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from corrigo.career.teaching_time import teaching_on
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.lab.experiment.results import (
    MANIFEST,
    Participation,
    decode_participation,
    read_result,
)
from corrigo.learn import rounds
from corrigo.learn.config import TeachingConfig
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.live import Setup
from corrigo.names import METHODS
from corrigo.store import versioned
from corrigo.store.atomic import new_file, write_atomically
from corrigo.store.home import Home
from corrigo.store.learners import pack
from corrigo.store.learners.store import LearnerStore
from corrigo.store.settings import settings_file
from corrigo.tracks.catalog import drivable

DEMONSTRATION = "demonstration"
SIMULATED_ROUND_S = 30
SLACK_S = 0.1


@dataclass
class Participant:
    home: Home
    """Their own, so that nothing that was set or taught before can reach them."""
    facts: Participation
    out: Path

    @classmethod
    def enrol(cls, home: Home, facts: Participation, out: Path | None) -> "Participant":
        """Begin, or go on where this participant stopped."""
        name, number = facts.terms.protocol.name, facts.participant
        own = Home(home.root / "experiments" / name / f"participant-{number}")
        out = out or home.exports / f"{name}-participant-{number}{pack.SUFFIX}"
        if (file := own.root / MANIFEST).exists():
            earlier = decode_participation(file.read_bytes(), file)
            if (earlier.terms, earlier.teacher) != (facts.terms, facts.teacher):
                raise UserError(
                    f"Participant {number} of '{name}' began under another protocol or teacher. "
                    "Give the protocol a new name, or the participant a new number."
                )
            facts = earlier
        participant = cls(own, facts, out)
        if out.exists() and not participant.has_finished:
            raise UserError(f"{out} is there already, and nothing is overwritten.")
        own.root.mkdir(parents=True, exist_ok=True)
        participant.mark_done()
        return participant

    @property
    def has_finished(self) -> bool:
        """Whether `out` is this participant's finished file, and not some other file."""
        try:
            return "teaching" in self.facts.done and read_result(self.out)[0] == self.facts
        except (UserError, OSError):
            return False

    @property
    def parts(self) -> list[str]:
        """The spells of teaching, in this participant's order."""
        return [DEMONSTRATION, *self.facts.terms.protocol.order_for(self.facts.participant)]

    def mark_done(self, *steps: str) -> None:
        self.facts = replace(self.facts, done=tuple(dict.fromkeys((*self.facts.done, *steps))))
        write_atomically(self.home.root / MANIFEST, versioned.encode(self.facts))

    def setup(self, part: str) -> Setup:
        terms, track = self.facts.terms, drivable(self.facts.terms.track, "The protocol's track")
        tags = {
            "experiment": terms.protocol.name,
            "participant": self.facts.participant,
            "condition": part,
        }
        return Setup(
            LearnerStore(self.home, part), terms.design, track, exam_tracks=(track,),
            drills_when_clean=True,
            tags=tuple((key, str(value)) for key, value in tags.items()),
        )  # fmt: skip

    def left_s(self, part: str) -> float:
        """The teacher time that this part still has."""
        protocol, setup = self.facts.terms.protocol, self.setup(part)
        allowed_s = protocol.demonstration_seconds
        if part != DEMONSTRATION:
            allowed_s = protocol.condition_seconds
            if setup.store.exists():
                allowed_s += teaching_on(self.setup(DEMONSTRATION).store, setup.track).seconds
        left = allowed_s - teaching_on(setup.store, setup.track).seconds
        return left if left > SLACK_S else 0.0

    def begin(self, part: str) -> None:
        """A condition starts as a copy of the demonstration's clone."""
        store, clone = self.setup(part).store, self.setup(DEMONSTRATION).store
        if part != DEMONSTRATION and not store.exists():
            if not clone.read().rounds:
                raise UserError("The demonstration held no driving. Go on with a new participant.")
            clone.copy_to(store)

    def finish(self) -> None:
        """Write the participant's file."""
        measured = "reaction" in self.facts.done
        self.facts = replace(
            self.facts,
            reaction_ms=settings_file(self.home).read().reaction_ms if measured else None,
        )
        self.mark_done("teaching")
        if not self.has_finished:
            data = pack.zipped(self._members())
            with new_file(self.out) as draft:
                draft.write_bytes(data)

    def simulate(self, teacher: Teacher, stage: rounds.Stages) -> None:
        """Have a scripted teacher go through the teaching, without a window."""
        for part in self.parts:
            self.begin(part)
            setup, method = self.setup(part), METHODS["bc" if part == DEMONSTRATION else part]()
            setup.store.create(setup.config)
            with setup.store.teaching():
                trainer = LearnerTrainer(setup.store)
                longest_s = math.inf if part == DEMONSTRATION else SIMULATED_ROUND_S
                while left_s := self.left_s(part):
                    teaching = TeachingConfig(
                        method, (setup.track,), self.facts.participant,
                        rounds=len(setup.store.read().rounds) + 1, tags=setup.tags,
                        round_seconds=min(left_s, longest_s),
                    )  # fmt: skip
                    rounds.teach(trainer, teacher, teaching, stage)
                # An interrupted command may have spent the time, but not finished the last exam.
                trainer.examine(TeachingConfig(method, (setup.track,)), stage("Exam"))
        self.finish()

    def _members(self) -> Iterator[tuple[str, bytes]]:
        yield MANIFEST, versioned.encode(self.facts)
        for part in self.parts[1:]:
            yield part + pack.SUFFIX, pack.packed(self.setup(part).store, anonymous=True)
