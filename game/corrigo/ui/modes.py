"""What the game says about each way of playing."""

from dataclasses import dataclass

from corrigo.names import PlayMode, VehicleName
from corrigo.ui.widgets import Hint


@dataclass(frozen=True)
class Words:
    note: str
    """Beside its name in a menu."""
    briefing: str
    """Before the run starts."""
    hints: tuple[Hint, ...]


_DRIVE = (("← →", "steer"), ("↑ ↓", "throttle and brake"), ("B", "back on track"))

_DRIVING: dict[PlayMode, Words] = {
    "practise": Words(
        "get the feel of it, unrecorded",
        "Tap the arrows or WASD to drive, and brake before the bends. Nothing is recorded.",
        _DRIVE,
    ),
    "record": Words(
        "drive a lap for it to copy",
        "Drive a lap with the arrows or WASD. The learner will copy you, so clean beats fast.",
        _DRIVE,
    ),
    "correct": Words(
        "it drives, you step in",
        "The learner drives. When it strays, steer it back early: that teaches it. "
        "It retrains after every lap.",
        (("← →", "take the steering"), ("↑ ↓", "take the speed"), ("Space", "hold for both")),
    ),
    "watch": Words("it drives alone", "", ()),
}

_FLY = (("← →", "tilt"), ("↑ ↓", "climb and sink"), ("B", "back on track"))

_FLYING: dict[PlayMode, Words] = {
    "practise": Words(
        "get the feel of it, unrecorded",
        "It hovers by itself. Fly through the green gates with the arrows or WASD. "
        "Nothing is recorded.",
        _FLY,
    ),
    "record": Words(
        "fly a lap for it to copy",
        "It hovers by itself. Fly a lap through the green gates with the arrows or WASD. "
        "The learner will copy you.",
        _FLY,
    ),
    "correct": Words(
        "it flies, you step in",
        "The learner flies. When it strays, bring it back early: that teaches it. "
        "It retrains after every lap.",
        (("← →", "take the tilt"), ("↑ ↓", "take the thrust"), ("Space", "hold for both")),
    ),
    "watch": Words("it flies alone", "", ()),
}

WORDS: dict[VehicleName, dict[PlayMode, Words]] = {"car": _DRIVING, "quad": _FLYING}

NEXT: dict[PlayMode, PlayMode] = {
    "practise": "record",
    "record": "correct",
    "correct": "watch",
    "watch": "correct",
}
