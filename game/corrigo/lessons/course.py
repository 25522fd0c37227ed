"""The seven lessons. Every figure in them comes from the player's own learners."""

from dataclasses import replace
from typing import get_args

from corrigo.errors import UserError
from corrigo.learn.live import Setup
from corrigo.learn.shift import Shift, times
from corrigo.learn.timeline import Timeline
from corrigo.learn.undo import dropping
from corrigo.lessons import tips
from corrigo.lessons.desk import Desk, Lesson
from corrigo.lessons.steps import Answer, Go, Look, Quiz, Step, Survey, Tell, Verdict
from corrigo.store.folder import Folder
from corrigo.store.learner import Round
from corrigo.store.progress import Medal
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import Failure

GOLD, SILVER = 0.1, 0.5
"""Failures per lap, at most."""
RIVALS_S = 60.0
DRILL_TRACKS = ("random:1", "random:2", "random:3")
UNSEEN_TRACK = "random:42"
NEXT_TIME = f" Gold is {GOLD} or fewer."


def medal_for(rate: float) -> Medal:
    return "gold" if rate <= GOLD else "silver" if rate <= SILVER else "bronze"


def _rate(folder: Folder, number: int = 0) -> float:
    """Of a round's exam, or the best round's."""
    learner = folder.read()
    round_ = learner.rounds[number - 1] if number and learner.rounds else learner.best
    rate = round_.failures_per_lap if round_ else None
    return float("inf") if rate is None else rate


def _graded(folder: Folder, text: str, rate: float | None = None) -> Verdict:
    medal = medal_for(_rate(folder) if rate is None else rate)
    return Verdict(medal, text + NEXT_TIME * (medal != "gold"), (folder,))


def _lap(folder: Folder) -> Timeline:
    """The player's first whole demonstration. Tries that were restarted do not count."""
    for name in folder.read().kept:
        path = folder.home.recordings / name
        if Recording(path).header.mode == "record" and any(Recording(path).ticks()):
            timeline = Timeline(path)
            if timeline.marks["lap"]:
                return timeline
    raise UserError(f"{folder.name} no longer has the lap that you showed it.")


def _clone(folder: Folder) -> Round:
    """The first round that had learnt that lap."""
    learner, lap = folder.read(), _lap(folder)
    at = learner.recordings.index(lap.recording.path.name)
    whole = (r for r in learner.rounds if sum(r.ticks[at : at + 1]) >= lap.marks["lap"][0])
    return next(whole, learner.rounds[-1])


def _a_minute(desk: Desk, part: str) -> Setup:
    """A twin drops any earlier try, so that both have the same time."""
    folder = desk.folder(part)
    folder.change(lambda learner: dropping(learner, learner.recordings[1:]))
    return desk.setup(part)


def practise(desk: Desk) -> Step:
    setup = desk.setup()
    if setup.design.vehicle.kind == "quad":
        text = "It hovers by itself. Left and right tilt it, up and down climb and sink."
        return Go("Practise flying", text, "practise", setup, seconds=20, tip=tips.flying)
    text = "Nothing is recorded yet."
    return Go("Practise one lap", text, "practise", setup, laps=1, tip=tips.driving)


def demonstrate(desk: Desk) -> Step:
    text = "A neural network will copy this lap. Clean beats fast."
    return Go("Record one lap", text, "record", desk.setup(), laps=1, tip=tips.driving)


def watch_clone(desk: Desk) -> Step:
    return Go("Watch your clone", "", "watch", desk.setup(), seconds=10, tip=tips.watching)


def cloned(desk: Desk) -> Step:
    folder = desk.folder()
    labels, rate = folder.read().rounds[-1].labels, _rate(folder)
    return _graded(
        folder,
        f"That was behaviour cloning. From your {labels:,} labels it learnt to drive alone, "
        f"with {rate:.2f} failures per lap.",
    )


def watch_trouble(desk: Desk) -> Step:
    setup = desk.setup()

    def worst(shift: Shift) -> Step:
        if not shift.mishaps:
            return watch_clone(desk)
        there = replace(setup, start=shift.mishaps[0].before)
        return Go("Watch what goes wrong", "", "watch", there, seconds=9, tip=tips.watching)

    return Survey(setup, worst)


def see_shift(desk: Desk) -> Step:
    return Survey(desk.setup(), lambda shift: Look(desk.setup(), shift))


def ask_why(desk: Desk) -> Step:
    return Quiz(
        "Why can a clone crash where you did not?",
        (
            Answer(
                "It drives faster than I did", False, "It copies your speed too. Think of the map."
            ),
            Answer(
                "It drifts to places that I never showed it",
                True,
                "A small error takes it off your line. There it has no labels, so it errs more. "
                "This is covariate shift.",
            ),
            Answer("Its network is too small", False, "It fits your lap well. Think of the map."),
        ),
    )


def drifted(desk: Desk) -> Step:
    """The medal is for the player's lap, because a clone that crashes is the point here."""
    folder = desk.folder()
    own = sum(len(_lap(folder).marks[kind]) for kind in get_args(Failure))
    rate = _rate(folder)
    lap = f"You failed {times(own)} in your lap." if own else "Your lap was clean."
    clone = "That is a lucky clone: most drift and crash." if rate <= GOLD else "Next, you mend it."
    medal: Medal = "gold" if not own else "silver" if own <= 2 else "bronze"
    return Verdict(medal, f"{lap} Your clone has {rate:.2f} failures per lap. {clone}", (folder,))


def correct(desk: Desk) -> Step:
    text = "It drives, and the throttle is not yours. Steer only when it drifts."
    setup = replace(desk.setup(), axes=1)
    return Go("Correct two laps", text, "correct", setup, 2, seconds=130, tip=tips.correcting)


def corrected(desk: Desk) -> Step:
    folder = desk.folder()
    clone, now = _clone(folder), _rate(folder)
    first = _rate(folder, clone.round)
    added = f"{folder.read().rounds[-1].labels - clone.labels:,} more labels"
    if now < first:
        text = (
            f"{added} in the right places took it from {first:.2f} to {now:.2f} failures per lap."
        )
    elif now <= GOLD:
        text = f"It had little to learn: {now:.2f} failures per lap."
    else:
        text = (
            f"It is still at {now:.2f} failures per lap. Step in earlier, before the wall is near."
        )
    return _graded(folder, f"{text} Labelling the learner's own mistakes is the idea of DAgger.")


def explain_drills(desk: Desk) -> Step:
    return Tell(
        "Why wait for its mistakes?",
        "It can practise alone and find them itself. You are taken straight to each: "
        "a frozen moment, its doomed path, and three seconds to show it the way.",
    )


def drill(desk: Desk) -> Step:
    setup = desk.setup()
    if desk.lesson.borrows:
        setup = replace(setup, more_tracks=tuple(map(load_track, DRILL_TRACKS)))
    return Go("Two sets of drills", "", "drill", setup, sets=2)


def watch_abroad(desk: Desk) -> Step:
    setup = replace(desk.setup(), track=load_track(UNSEEN_TRACK))
    latest = replace(setup, pinned=setup.folder.read().rounds[-1])
    return Go("A track it has never seen", "", "watch", latest, seconds=12)


def travelled(desk: Desk) -> Step:
    def verdict(shift: Shift) -> Step:
        score = shift.score
        text = (
            f"On a track that it had never seen, it failed {times(score.failures)} in "
            f"{score.laps:.0f} laps: {score.failures_per_lap or 0:.2f} a lap."
        )
        return _graded(desk.folder(), text, score.failures_per_lap)

    setup = replace(desk.setup(), track=load_track(UNSEEN_TRACK))
    return Survey(replace(setup, pinned=setup.folder.read().rounds[-1]), verdict)


def make_twins(desk: Desk) -> Step:
    original = desk.folder()
    for part in desk.lesson.parts:
        desk.folder(part).create(original.read().design)
        desk.folder(part).add_recording(_lap(original).recording.path)
    return Tell(
        "Two twins, a minute each",
        "Both start from your lap of lesson 2. One gets more of your driving. The other drives "
        "itself while your keys say what it should do: that is classic DAgger.",
    )


def show_twin(desk: Desk) -> Step:
    text = "Drive as well as you can."
    setup = _a_minute(desk, "shown-twin")
    return Go("Drive for a minute", text, "record", setup, seconds=RIVALS_S, tip=tips.driving)


def label_twin(desk: Desk) -> Step:
    text = "It keeps control. Press what you would press if you were driving."
    setup = _a_minute(desk, "labelled-twin")
    return Go("Label for a minute", text, "dagger", setup, seconds=RIVALS_S, tip=tips.labelling)


def compared(desk: Desk) -> Step:
    twins = tuple(map(desk.folder, desk.lesson.parts))
    shown, labelled = (_rate(twin, len(twin.read().rounds)) for twin in twins)
    if abs(shown - labelled) <= GOLD:
        winner = "That is too close to call."
    elif labelled < shown:
        winner = "DAgger won: it had labels where the learner really goes."
    else:
        winner = "Demonstrations won. Labelling without control is hard: try the reaction test."
    text = f"Failures per lap: {shown:.2f} with more demonstrations, {labelled:.2f} with DAgger."
    return Verdict(medal_for(min(shown, labelled)), f"{text} {winner}", twins)


def correct_fully(desk: Desk) -> Step:
    text = "It drives from the little picture alone. Step in when it strays."
    return Go("Correct two laps", text, "correct", desk.setup(), 2, 130, tip=tips.correcting)


def examined(desk: Desk) -> Step:
    folder = desk.folder()
    first, now = _rate(folder, _clone(folder).round), _rate(folder)
    return _graded(folder, f"Failures per lap: {first:.2f} as a clone, and {now:.2f} at its best.")


LESSONS = {
    lesson.number: lesson
    for lesson in (
        Lesson(
            1, "Clone yourself", "Drive a lap, and a network copies you.", "oval", ("copycat",),
            (practise, demonstrate, watch_clone, cloned), shown_at=1,
        ),
        Lesson(
            2, "The clone drifts", "See why copying is not enough.", "circuit", ("pupil",),
            (demonstrate, watch_trouble, see_shift, ask_why, drifted), lends="graduate", shown_at=0,
        ),
        Lesson(
            3, "Correct it", "It drives, and you mend its steering.", "circuit", (),
            (correct, corrected), borrows="graduate",
        ),
        Lesson(
            4, "Drills", "Go straight to its troubles, then somewhere new.", "circuit", (),
            (explain_drills, drill, watch_abroad, travelled), borrows="graduate",
        ),
        Lesson(
            5, "Show or label?", "More laps against classic DAgger, a minute each.", "circuit",
            ("shown-twin", "labelled-twin"), (make_twins, show_twin, label_twin, compared),
            borrows="graduate",
        ),
        Lesson(
            6, "Through the camera", "No rays and no walls: it sees 32 by 32 pixels.", "skyway",
            ("stargazer",), (demonstrate, watch_trouble, correct_fully, examined), shown_at=0,
            sensor="camera",
        ),
        Lesson(
            7, "The quadcopter", "Teach it to fly through a cave.", "cavern", ("fledgling",),
            (practise, demonstrate, watch_trouble, drill, examined), shown_at=1,
        ),
    )
}  # fmt: skip
