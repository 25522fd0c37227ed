"""One participant's way through a protocol. All of it is on disk, so a crash loses nothing."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from corrigo.career import tips
from corrigo.career.steps import DriveStep, Tell
from corrigo.career.teaching_time import teaching_on
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.lab.experiment.results import (
    MANIFEST,
    Participation,
    decode_participation,
    read_result,
)
from corrigo.learn.config import Limits
from corrigo.learn.course import teach
from corrigo.learn.executors import Inline, Stages
from corrigo.learn.methods.base import Method
from corrigo.learn.setup import Setup
from corrigo.names import METHODS
from corrigo.store import versioned
from corrigo.store.atomic import new_file, write_atomically
from corrigo.store.home import Home
from corrigo.store.learners import pack
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.store import LearnerStore
from corrigo.store.settings import settings_file
from corrigo.tracks.catalog import drivable

DEMONSTRATION = "demonstration"
SIMULATED_ROUND_S = 30
SLACK_S = 0.1
DEMONSTRATING = (
    "You are in control, and it will copy you. Be as clean as you can, and then as fast."
)


class ReactionStep(Tell):
    """The reaction test follows these words."""


@dataclass
class Participant:
    home: Home
    """The participant's own home, so that no earlier settings or learners can reach them."""
    facts: Participation
    out: Path

    @classmethod
    def enrol(cls, home: Home, facts: Participation, out: Path | None) -> Participant:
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
        except UserError, OSError:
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
            LearnerStore(self.home, part), terms.design, track,
            asked=RecipeChoice(self.facts.participant), is_examined_here=True,
            stops_when_clean=False,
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

    def next_step(self) -> tuple[Tell | DriveStep, str | None]:
        """What a person does next, and the name to mark as done after it, if it has one.

        Once all is done this writes their file, and gives the words of thanks without a name.
        """
        protocol, done = self.facts.terms.protocol, self.facts.done
        if "instructions" not in done:
            return Tell("Welcome", protocol.instructions), "instructions"
        if (seconds := protocol.practice_seconds) and "practice" not in done:
            setup = self.setup(DEMONSTRATION)
            text = f"{setup.config.vehicle.words.how} Nothing is recorded yet."
            return _timed("Practice", text, "practise", setup, seconds), "practice"
        if protocol.reaction_test and "reaction" not in done:
            text = "For ten seconds, press Left or Right as soon as that arrow appears."
            return ReactionStep("Reaction test", text), "reaction"
        for number, part in enumerate(self.parts, 1):
            if left_s := self.left_s(part):
                self.begin(part)
                play, title = _method_of(part).play, f"Part {number} of {len(self.parts)}"
                assert play
                text = tips.BRIEFINGS[play.name] if _method_of(part).needs_policy else DEMONSTRATING
                return _timed(title, text, play.name, self.setup(part), left_s), None
        self.finish()
        return Tell("Thank you", f"That is all. The result is in {self.out.name}."), None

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

    def simulate(self, teacher: Teacher, stage: Stages) -> None:
        """Have a scripted teacher go through the teaching, without a window."""
        for part in self.parts:
            self.begin(part)
            setup = self.setup(part)
            setup.store.create(setup.config)
            with setup.store.teaching():
                # An interrupted command may have kept a round, but not finished its exam.
                setup.catch_up(Inline(stage))
                longest_s = math.inf if part == DEMONSTRATION else SIMULATED_ROUND_S
                while left_s := self.left_s(part):
                    teaching = dataclasses.replace(
                        setup.teaching(_method_of(part)),
                        rounds=len(setup.store.read().rounds) + 1,
                        round_seconds=min(left_s, longest_s),
                    )
                    teach(setup.pupil(), teaching, teacher, stage)
        self.finish()

    def _members(self) -> Iterator[tuple[str, bytes]]:
        yield MANIFEST, versioned.encode(self.facts)
        for part in self.parts[1:]:
            yield part + pack.SUFFIX, pack.packed(self.setup(part).store, anonymous=True)


def _method_of(part: str) -> Method:
    return METHODS["bc" if part == DEMONSTRATION else part]()


def _timed(title: str, text: str, mode: str, setup: Setup, seconds: float) -> DriveStep:
    return DriveStep(title, text, mode, setup, Limits(seconds=seconds), clock_s=seconds)
