"""Label rules: how a teacher's input becomes labels, and how much those labels count.

Each method names its rule. A recording's header keeps the rule's `mode`, so the recording is read
by the same rule whichever method teaches next. docs/methods.md describes them, under "Labels".
"""

from dataclasses import dataclass, replace

from corrigo.drivers.teachers import Role
from corrigo.store.lines import Header, Mode

CORRECTION_WEIGHT = 1.5


@dataclass(frozen=True)
class LabelRule:
    mode: Mode
    title: str
    method: str
    """The name of the method that usually records by this rule."""
    role: Role = "drive"
    """What the teacher is asked to do. In the role `label`, their keys count without control."""
    fills_gaps: bool = False
    """Whether a gap between the taps of a correction is labelled with what was executed."""
    approves: bool = False
    """Whether the learner's driving counts as approved wherever the teacher let it be."""
    drops_failed_runs: bool = False
    """Whether a failure takes away all the labels of its run, and not only the last second's."""
    drops_failed_corrections: bool = False
    """Whether a failure takes away the labels of the attempt to prevent it."""
    drops_bumps: bool = True
    """Whether a bump takes away the labels of the second before it."""
    weight: float = 1.0
    """The weight of a label, relative to one from a demonstration."""
    supersedes: float = 1.0
    """How much of a later pass its labels count as, against older labels at the same place."""
    recovery_trust: float = 1.0
    """How strongly recovery labels lead back to the path that was driven."""
    sets_pace: bool = False
    """Whether a whole lap of it outweighs older laps that were much faster or slower."""
    is_for_pace: bool = False
    """Whether it is racing or practice for it, which an event's clock does not count."""

    @property
    def only_watches(self) -> bool:
        """Whether the learner keeps control, whatever the teacher presses."""
        return self.role == "label"

    @property
    def corrects(self) -> bool:
        """Whether the learner drives until the teacher steps in."""
        return self.role == "correct"

    def textbook(self) -> LabelRule:
        """The rule under `--plain`, where the labels are what the teacher pressed, and no more."""
        return replace(self, fills_gaps=False, drops_failed_corrections=False, drops_bumps=False)


DEMONSTRATIONS = LabelRule("record", "Record", "bc", sets_pace=True)
DRILLS = LabelRule("drill", "Drills", "drill", drops_failed_runs=True, weight=CORRECTION_WEIGHT)
ANSWERS = LabelRule(
    "ask", "On call", "ask", "correct",
    fills_gaps=True, drops_failed_corrections=True, weight=CORRECTION_WEIGHT,
)  # fmt: skip
CORRECTIONS = replace(ANSWERS, mode="correct", title="Correct", method="takeover", approves=True)
# Someone who only watches is less sure, and the path that was driven is not theirs.
ADVICE = LabelRule(
    "dagger", "Advise", "dagger", "label",
    drops_bumps=False, supersedes=0.25, recovery_trust=0.8,
)  # fmt: skip
CO_DRIVING = replace(CORRECTIONS, mode="race", title="Race", is_for_pace=True)
CORNERS = replace(
    DRILLS, mode="corner", title="Corner", weight=8.0, supersedes=8.0, is_for_pace=True
)
RULES = {
    rule.mode: rule
    for rule in (DEMONSTRATIONS, CORRECTIONS, ADVICE, DRILLS, ANSWERS, CO_DRIVING, CORNERS)
}


def rule_of(header: Header, own: LabelRule | None = None, plain: bool = False) -> LabelRule:
    """The rule that a recording is read by. A method's `own` replaces the usual one of its mode."""
    rule = own if own and own.mode == header.mode else RULES[header.mode]
    return rule.textbook() if plain or header.plain else rule
