"""What the game says about each way of playing."""

from dataclasses import dataclass

from corrigo.names import PlayMode, VehicleName
from corrigo.ui.widgets import Hint


@dataclass(frozen=True)
class Words:
    title: str
    note: str
    """Beside its title in a menu."""
    briefing: str
    """Before the run starts."""
    hints: tuple[Hint, ...]


def _words(drive: str, drives: str, how: str, across: str, along: str) -> dict[PlayMode, Words]:
    own = (("← →", across), ("↑ ↓", along))
    mend = (("rewind", "rewind"), ("E", "erase 5 s"))
    take = (("← → ↑ ↓", "take over"), ("hold", "hold for both axes"))
    return {
        "practise": Words(
            "Practise",
            "get the feel of it, unrecorded",
            f"{how} Nothing is recorded.",
            (*own, ("B", "back on track")),
        ),
        "record": Words(
            "Record",
            f"{drive} a lap for it to copy",
            f"{how} The learner will copy your lap, so clean beats fast.",
            (*own, *mend, ("B", "back on track")),
        ),
        "drill": Words("Drills", "go straight to where it fails", "", own),
        "correct": Words(
            "Correct",
            f"it {drives}, you step in",
            f"The learner {drives}. When it strays or its path turns red, "
            "bring it back: that teaches it. It retrains after every lap.",
            (*take, *mend),
        ),
        "dagger": Words(
            "Classic DAgger",
            "your keys only label",
            f"The learner keeps control. Press what you would press if you were to {drive}. "
            "The orange path shows your label.",
            (("← → ↑ ↓", "label"), ("hold", "hold to label no key"), mend[1]),
        ),
        "ask": Words(
            "On call",
            "it asks when in doubt",
            f"The learner {drives}. Where it is in doubt, the game slows and it calls. "
            "Take over until the call ends.",
            (*take, mend[1]),
        ),
        "watch": Words("Watch", f"it {drives} alone", "", ()),
        "race": Words(
            "Race",
            "you against it",
            "Two laps against your own learner. You cannot touch each other.",
            (*own, ("B", "back on track")),
        ),
    }


WORDS: dict[VehicleName, dict[PlayMode, Words]] = {
    "car": _words(
        "drive",
        "drives",
        "Tap the arrows or WASD, and brake before the bends.",
        "steer",
        "throttle, brake",
    ),
    "quad": _words(
        "fly", "flies", "It hovers by itself. Fly through the green gates.", "tilt", "climb, sink"
    ),
}

NEXT: dict[PlayMode, PlayMode] = {
    "practise": "record",
    "record": "drill",
    "drill": "watch",
    "correct": "watch",
    "dagger": "watch",
    "ask": "watch",
    "watch": "correct",
    "race": "record",
}
