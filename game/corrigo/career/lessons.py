"""The seven lessons. Every figure in them comes from the player's own learners."""

from dataclasses import replace
from typing import get_args

from corrigo.career import tips
from corrigo.career.attempt import Attempt, Lesson
from corrigo.career.steps import Answer, Go, Look, Quiz, Step, Survey, Tell, Verdict
from corrigo.errors import UserError
from corrigo.learn.analysis.covariate_shift import CovariateShift, times
from corrigo.learn.data.edits import dropping
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.live import Setup
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import Medal
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import Failure

GOLD, SILVER = 0.1, 0.5
"""Failures per lap, at most."""
RIVALS_S = 60.0
ROAD = "wild:1"
DRILL_TRACKS = ("wild:2", "wild:3", "wild:4")
UNSEEN_TRACK = "wild:42"
NEXT_TIME = f" Gold is {GOLD} or fewer."


def medal_for(rate: float) -> Medal:
    return "gold" if rate <= GOLD else "silver" if rate <= SILVER else "bronze"


def _rate(store: LearnerStore, number: int = 0) -> float:
    """Of a round's exam, or the best round's."""
    learner = store.read()
    round_ = learner.rounds[number - 1] if number and learner.rounds else learner.best
    rate = round_.failures_per_lap if round_ else None
    return float("inf") if rate is None else rate


def _graded(store: LearnerStore, text: str, rate: float | None = None) -> Verdict:
    medal = medal_for(_rate(store) if rate is None else rate)
    return Verdict(medal, text + NEXT_TIME * (medal != "gold"), (store,))


def _lap(store: LearnerStore) -> Timeline:
    """The player's first whole demonstration. Tries that were restarted do not count."""
    for name in store.read().kept:
        path = store.home.recordings / name
        if Recording(path).header.mode == "record" and any(Recording(path).ticks()):
            timeline = Timeline(path)
            if timeline.marks["lap"]:
                return timeline
    raise UserError(f"{store.name} no longer has the lap that you showed it.")


def _clone(store: LearnerStore) -> Round:
    """The first round that had learnt that lap."""
    learner, lap = store.read(), _lap(store)
    at = learner.recordings.index(lap.recording.path.name)
    whole = (r for r in learner.rounds if sum(r.ticks[at : at + 1]) >= lap.marks["lap"][0])
    return next(whole, learner.rounds[-1])


def _a_minute(attempt: Attempt, part: str) -> Setup:
    """A twin drops any earlier try, so that both have the same time."""
    store = attempt.store(part)
    store.change(lambda learner: dropping(learner, learner.recordings[1:]))
    return attempt.setup(part)


def practise(attempt: Attempt) -> Step:
    text = "Nothing is recorded yet."
    return Go("Practise one lap", text, "practise", attempt.setup(), laps=1, tip=tips.driving)


def practise_flying(attempt: Attempt) -> Step:
    text = "It hovers by itself. Left and right tilt it, up and down climb and sink."
    return Go("Practise flying", text, "practise", attempt.setup(), seconds=20, tip=tips.driving)


def demonstrate(attempt: Attempt) -> Step:
    text = "A neural network will copy this lap. Clean beats fast."
    return Go("Record one lap", text, "record", attempt.setup(), laps=1, tip=tips.driving)


def watch_clone(attempt: Attempt) -> Step:
    return Go("Watch your clone", "", "watch", attempt.setup(), seconds=10, tip=tips.watching)


def cloned(attempt: Attempt) -> Step:
    store = attempt.store()
    labels, rate = store.read().rounds[-1].labels, _rate(store)
    return _graded(
        store,
        f"That was behaviour cloning. From your {labels:,} labels it learnt to drive alone, "
        f"with {rate:.2f} failures per lap.",
    )


def watch_trouble(attempt: Attempt) -> Step:
    setup = attempt.setup()

    def worst(shift: CovariateShift) -> Step:
        if not shift.failures:
            return watch_clone(attempt)
        there = replace(setup, start=shift.failures[0].before)
        return Go("Watch what goes wrong", "", "watch", there, seconds=9, tip=tips.watching)

    return Survey(setup, worst)


def see_shift(attempt: Attempt) -> Step:
    return Survey(attempt.setup(), lambda shift: Look(attempt.setup(), shift))


def ask_why(attempt: Attempt) -> Step:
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


def drifted(attempt: Attempt) -> Step:
    """The medal is for the player's lap, because a clone that crashes is the point here."""
    store = attempt.store()
    own = sum(len(_lap(store).marks[kind]) for kind in get_args(Failure))
    rate = _rate(store)
    lap = f"You failed {times(own)} in your lap." if own else "Your lap was clean."
    clone = "That is a lucky clone: most drift and crash." if rate <= GOLD else "Next, you mend it."
    medal: Medal = "gold" if not own else "silver" if own <= 2 else "bronze"
    return Verdict(medal, f"{lap} Your clone has {rate:.2f} failures per lap. {clone}", (store,))


def correct(attempt: Attempt) -> Step:
    text = "It drives. When its path turns red, bring it through with the arrows."
    setup = attempt.setup()
    return Go("Correct it for a minute", text, "correct", setup, seconds=60, tip=tips.correcting)


def corrected(attempt: Attempt) -> Step:
    store = attempt.store()
    clone, now = _clone(store), _rate(store)
    first = _rate(store, clone.round)
    added = f"{store.read().rounds[-1].labels - clone.labels:,} more labels"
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
    return _graded(store, f"{text} Labelling the learner's own mistakes is the idea of DAgger.")


def explain_drills(attempt: Attempt) -> Step:
    return Tell(
        "Why wait for its mistakes?",
        "It can practise alone and find them itself. You are taken straight to each. "
        "It drives up to the place, and at GO you show it the way through.",
    )


def drill(attempt: Attempt) -> Step:
    setup = attempt.setup()
    if attempt.lesson.borrows:
        setup = replace(setup, more_tracks=tuple(map(load_track, DRILL_TRACKS)))
    return Go("Two sets of drills", "", "drill", setup, sets=2)


def watch_abroad(attempt: Attempt) -> Step:
    setup = replace(attempt.setup(), track=load_track(UNSEEN_TRACK))
    latest = replace(setup, pinned=setup.store.read().rounds[-1])
    return Go("A track it has never seen", "", "watch", latest, seconds=12)


def travelled(attempt: Attempt) -> Step:
    def verdict(shift: CovariateShift) -> Step:
        score = shift.score
        text = (
            f"On a track that it had never seen, it failed {times(score.failures)} in "
            f"{score.laps:.0f} laps: {score.failures_per_lap or 0:.2f} a lap."
        )
        return _graded(attempt.store(), text, score.failures_per_lap)

    setup = replace(attempt.setup(), track=load_track(UNSEEN_TRACK))
    return Survey(replace(setup, pinned=setup.store.read().rounds[-1]), verdict)


def make_twins(attempt: Attempt) -> Step:
    original = attempt.store()
    for part in attempt.lesson.parts:
        attempt.store(part).create(original.read().config)
        attempt.store(part).add_recordings(_lap(original).recording.path)
    return Tell(
        "Two twins, a minute each",
        "Both start from your lap of lesson 2. One gets more of your driving. The other drives "
        "itself while your keys say what it should do: that is classic DAgger.",
    )


def show_twin(attempt: Attempt) -> Step:
    text = "Drive as well as you can."
    setup = _a_minute(attempt, "shown-twin")
    return Go("Drive for a minute", text, "record", setup, seconds=RIVALS_S, tip=tips.driving)


def label_twin(attempt: Attempt) -> Step:
    text = "It keeps control. Press what you would press if you were driving."
    setup = _a_minute(attempt, "labelled-twin")
    return Go("Label for a minute", text, "dagger", setup, seconds=RIVALS_S, tip=tips.labelling)


def compared(attempt: Attempt) -> Step:
    twins = tuple(map(attempt.store, attempt.lesson.parts))
    shown, labelled = (_rate(twin, len(twin.read().rounds)) for twin in twins)
    if abs(shown - labelled) <= GOLD:
        winner = "That is too close to call."
    elif labelled < shown:
        winner = "DAgger won: it had labels where the learner really goes."
    else:
        winner = "Demonstrations won. Labelling without control is hard: try the reaction test."
    text = f"Failures per lap: {shown:.2f} with more demonstrations, {labelled:.2f} with DAgger."
    return Verdict(medal_for(min(shown, labelled)), f"{text} {winner}", twins)


def correct_fully(attempt: Attempt) -> Step:
    text = "It drives from the little picture alone. Step in when it strays."
    return Go("Correct it", text, "correct", attempt.setup(), seconds=90, tip=tips.correcting)


def examined(attempt: Attempt) -> Step:
    store = attempt.store()
    first, now = _rate(store, _clone(store).round), _rate(store)
    return _graded(store, f"Failures per lap: {first:.2f} as a clone, and {now:.2f} at its best.")


LESSONS = {
    lesson.number: lesson
    for lesson in (
        Lesson(
            1, "Clone yourself", "Drive a lap, and a network copies you.", "oval", ("copycat",),
            (practise, demonstrate, watch_clone, cloned), shown_at=1,
        ),
        Lesson(
            2, "The clone drifts", "See why copying is not enough.", ROAD, ("pupil",),
            (demonstrate, watch_trouble, see_shift, ask_why, drifted), lends="graduate", shown_at=0,
        ),
        Lesson(
            3, "Correct it", "It drives, and you step in.", ROAD, (),
            (correct, corrected), borrows="graduate",
        ),
        Lesson(
            4, "Drills", "Go straight to its troubles, then somewhere new.", ROAD, (),
            (explain_drills, drill, watch_abroad, travelled), borrows="graduate",
        ),
        Lesson(
            5, "Show or label?", "More laps against classic DAgger, a minute each.", ROAD,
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
            (practise_flying, demonstrate, watch_trouble, drill, examined), shown_at=1,
        ),
    )
}  # fmt: skip
