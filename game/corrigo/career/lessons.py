"""School's five lessons, two experiments and the flying lesson.

Each step is a function of the attempt. Its figures come from the exam that is on the screen.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from corrigo.career import tips
from corrigo.career.attempt import Attempt, Lesson
from corrigo.career.cups import PASSING, SCHOOL
from corrigo.career.steps import Answer, DriveStep, Examine, Look, Quiz, Step, Survey, Tell, Verdict
from corrigo.career.teaching_time import teaching_on
from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.learn.analysis.covariate_shift import CovariateShift
from corrigo.learn.config import Limits
from corrigo.learn.data.edits import dropping
from corrigo.learn.data.rules import CORRECTIONS, DEMONSTRATIONS, DRILLS, LabelRule, rule_of
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.setup import Setup
from corrigo.run.exam import shown_exam_score
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT, Medal
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.world.referee import Score

MEDALS: dict[Medal, float] = {"gold": 0.1, "silver": 0.5, "bronze": 3.0}
"""The most failures per lap that win each medal."""
PASSING_MEDALS: dict[Medal, float] = {"gold": 0.3, "silver": 0.8, "bronze": 3.0}
"""The most bumps and failures per lap."""
UNTAUGHT = "Only teaching wins a medal, and it needs more of your steering."
SET_S, PASSING_S = 30.0, 45.0
TWINS_S = 60.0
OVAL, DETOUR, BACK_LOT = "career:school-oval", "career:detour", "career:back-lot"
CAVE = "cavern"


def medal_for(score: Score) -> Medal | None:
    return _medal_at(score.failures, score.laps, MEDALS)


def _medal_at(mishaps: int, laps: float, limits: dict[Medal, float]) -> Medal | None:
    rate = mishaps / max(laps, 1e-3)
    return next((medal for medal, most in limits.items() if rate <= most), None)


def graded(attempt: Attempt, rule: LabelRule | None, praise: str, advice: str) -> Step:
    """The exam that ends a lesson. It wins nothing unless the player taught by this rule."""
    setup = attempt.setup()

    def verdict(score: Score) -> Verdict:
        if not teaching_on(setup.store, setup.track, rule).counts_in_school:
            return Verdict(None, f"{UNTAUGHT} {advice}")
        medal, most = medal_for(score), MEDALS["gold"] * score.laps
        short = f"{advice} Gold is {most:.0f} failures or fewer." if medal else advice
        return Verdict(medal, praise if medal == "gold" else short)

    return Examine(setup, verdict)


def drive_by_hand(goal: str, text: str, mode: str, setup: Setup, limits: Limits) -> Step:
    return DriveStep(goal, text, mode, setup, limits, tip=tips.driving)


def practise(attempt: Attempt) -> Step:
    text = "The arrow keys drive: Up goes, Down brakes, and short taps steer. Walls are crashes."
    return drive_by_hand("Practise one lap", text, "practise", attempt.setup(), Limits(laps=1))


def practise_flying(attempt: Attempt) -> Step:
    text = "It hovers by itself. Left and Right tilt it, Up and Down climb and sink."
    return drive_by_hand("Practise flying", text, "practise", attempt.setup(), Limits(seconds=20))


def demonstrate(attempt: Attempt) -> Step:
    text = f"{attempt.store().name} is a neural network, and will copy this lap. Clean beats fast."
    return drive_by_hand("Show it one lap", text, "record", attempt.setup(), Limits(laps=1))


def watch_copy(attempt: Attempt) -> Step:
    goal = f"{attempt.store().name} drives alone"
    return DriveStep(
        goal, "", "watch", attempt.setup(), Limits(seconds=9), tip=tips.watching, shows_sight=True
    )


def copied(attempt: Attempt) -> Step:
    praise = (
        "It learnt that from your driving alone. Copying a teacher is called behaviour cloning."
    )
    advice = "Show it another lap, calmly and near the middle."
    return graded(attempt, DEMONSTRATIONS, praise, advice)


def meet_detour(attempt: Attempt) -> Step:
    def remark(score: Score) -> str:
        works = "Roadworks! The oval now has sharp bends, both ways."
        return f"{works} {'Why does it fail?' if score.failures else 'It copes with them.'}"

    return Examine(attempt.setup(), remark)


def watch_trouble(attempt: Attempt) -> Step:
    setup = attempt.setup()

    def worst(shift: CovariateShift) -> Step:
        if not shift.failures:
            return watch_copy(attempt)
        there = replace(setup, start=shift.failures[0].before)
        return DriveStep("A closer look", "", "watch", there, Limits(seconds=8), tip=tips.failing)

    return Survey(setup, worst)


def see_shift(attempt: Attempt) -> Step:
    return Survey(attempt.setup(), partial(Look, attempt.setup()), (load_track(OVAL),))


def ask_why(attempt: Attempt) -> Step:
    return Quiz(
        "Why can a copy of a good driver still fail?",
        (
            Answer("Its network is too small", False, "It learnt your lap well. Think of the map."),
            Answer(
                "It meets things that I never showed it",
                True,
                "It only knows what to do in places like those in your lap. Anywhere else it "
                "guesses, and each bad guess takes it further off. This is covariate shift.",
            ),
            Answer("It was unlucky", False, "Chance would spread its failures all round the lap."),
        ),
    )


def understood(attempt: Attempt) -> Step:
    """The medal is for the answer, because a learner that fails is the point here."""
    medal = list(MEDALS)[min(attempt.wrong_answers, 2)]
    return Verdict(medal, "More laps of the oval would not help. It needs teaching where it fails.")


def correct(attempt: Attempt) -> Step:
    setup, text = replace(attempt.setup(), thorough=True), tips.BRIEFINGS["correct"]
    return DriveStep("Correct it", text, "correct", setup, Limits(seconds=SET_S, sets=1))


def corrected(attempt: Attempt) -> Step:
    praise = "Teaching it in the places that it gets itself into is the idea of DAgger."
    return graded(attempt, CORRECTIONS, praise, "Step in as soon as its path turns red.")


def drill(attempt: Attempt) -> Step:
    setup = replace(attempt.setup(), stops_when_clean=False, thorough=True)
    text = tips.BRIEFINGS["drill"]
    return DriveStep("Drills on a new road", text, "drill", setup, Limits(seconds=SET_S, sets=1))


def drilled(attempt: Attempt) -> Step:
    praise = "A drill shows it the whole way through a place where it is lost."
    return graded(attempt, DRILLS, praise, "At GO, drive it calmly through.")


def meet_traffic(attempt: Attempt) -> Step:
    def remark(score: Score) -> str:
        if not score.bumps:
            return "It shares this road with slower vans, and keeps clear of them."
        return "It has never met another car, so it drives straight into these slow vans."

    return Examine(attempt.setup(), remark)


def pass_traffic(attempt: Attempt) -> Step:
    text = (
        "When its path turns red, steer round the van, on the side with room. Hold Up to get past."
    )
    setup = replace(attempt.setup(), stops_when_clean=False)
    return DriveStep("Teach it to pass", text, "correct", setup, Limits(seconds=PASSING_S, sets=1))


def passed(attempt: Attempt) -> Step:
    """The medal is for few bumps, and gold also needs it to pass."""
    setup = attempt.setup()

    def verdict(score: Score) -> Verdict:
        advice = "Pull out early, and leave the van plenty of room."
        if not teaching_on(setup.store, setup.track, CORRECTIONS).counts_in_school:
            return Verdict(None, f"{UNTAUGHT} {advice}")
        medal = _medal_at(score.failures + score.bumps, score.laps, PASSING_MEDALS)
        if medal == "gold" and score.passes < score.laps / 2:
            return Verdict("silver", "It waits behind them. For gold, hold Up and take it past.")
        praise = f"{setup.store.name} is ready to race. In a race you can step in just like that."
        return Verdict(medal, praise if medal == "gold" else advice)

    return Examine(setup, verdict)


def make_twins(attempt: Attempt) -> Step:
    lap = _first_lap(attempt.store(CAR_SLOT))
    for part in attempt.lesson.own_learners:
        attempt.store(part).add_recordings(lap.recording.path)
    return Tell(
        "Two twins, a minute each",
        "Both start from your first lap. One gets more of your driving. The other drives "
        "itself while your keys say what it should do: that is classic DAgger.",
    )


def show_twin(attempt: Attempt) -> Step:
    text = "Drive as well as you can."
    setup = _a_minute(attempt, "shown-twin")
    return drive_by_hand("Drive for a minute", text, "record", setup, Limits(seconds=TWINS_S))


def label_twin(attempt: Attempt) -> Step:
    setup, text = _a_minute(attempt, "labelled-twin"), tips.BRIEFINGS["dagger"]
    return DriveStep(
        "Label for a minute", text, "dagger", setup, Limits(seconds=TWINS_S), tip=tips.labelling
    )


def examine_shown(attempt: Attempt) -> Step:
    remark = "That is the twin that had more of your driving. Now for the other."
    return Examine(attempt.setup("shown-twin"), lambda _: remark)


def compared(attempt: Attempt) -> Step:
    """Both twins take the same exam, so their failures can be compared."""
    shown, labelled = attempt.setups()

    def verdict(score: Score) -> Verdict:
        best = shown.store.read().best_taught
        taught = (
            teaching_on(each.store, each.track).counts_in_school for each in (shown, labelled)
        )
        if not (all(taught) and best):
            return Verdict(None, "One of the twins was taught nothing, so there is no contest.")
        other = shown_exam_score(load_policy(shown.store, best), shown.track)
        if abs(other.failures - score.failures) <= MEDALS["gold"] * score.laps:
            winner = "That is too close to call."
        elif score.failures < other.failures:
            winner = "DAgger won: it was taught where it really goes."
        else:
            winner = "More driving won. Labelling without control is hard."
        text = f"In the same exam its twin had {other.failures}. {winner}"
        return Verdict(medal_for(min(other, score, key=lambda each: each.failures)), text)

    return Examine(labelled, verdict)


def correct_fully(attempt: Attempt) -> Step:
    text = "It drives from the little picture alone. Step in when its path turns red."
    return DriveStep("Correct it", text, "correct", attempt.setup(), Limits(seconds=90))


def seen_enough(attempt: Attempt) -> Step:
    praise = "It drives from 32 by 32 pixels, and from nothing else but its own speed."
    return graded(attempt, None, praise, "A camera needs more teaching than rays do.")


def fledged(attempt: Attempt) -> Step:
    advice = "Show it another lap, slowly, and down the middle of the cave."
    return graded(attempt, DEMONSTRATIONS, "It can fly. The cups' caves are much narrower.", advice)


def _first_lap(store: LearnerStore) -> Timeline:
    """The player's first whole demonstration. Tries that were restarted do not count."""
    for name in store.read().kept:
        path = store.home.recordings / name
        if rule_of(Recording(path).header).sets_pace and any(Recording(path).ticks()):
            timeline = Timeline(path)
            if timeline.marks["lap"]:
                return timeline
    raise UserError(f"{store.name} no longer has the lap that you showed it. Do lesson 1 again.")


def _a_minute(attempt: Attempt, part: str) -> Setup:
    """A twin's setup, with any earlier try dropped, so that both twins get the same time."""
    attempt.store(part).change(lambda learner: dropping(learner, learner.recordings[1:]))
    return attempt.setup(part)


LESSONS = {
    lesson.number: lesson
    for lesson in (
        Lesson(
            1, "Copy me", "Drive a lap, and it copies you.", OVAL,
            (practise, demonstrate, watch_copy, copied), retry_at=1, shown_at=1,
        ),
        Lesson(
            2, "The detour", "See why copying is not enough.", DETOUR,
            (meet_detour, watch_trouble, see_shift, ask_why, understood), after=1,
        ),
        Lesson(3, "Correct it", "It drives. You step in.", DETOUR, (correct, corrected), after=2),
        Lesson(4, "Drills", "Take it past its troubles.", BACK_LOT, (drill, drilled), after=3),
        Lesson(
            PASSING, "Passing", "Take it round slower cars.", OVAL,
            (meet_traffic, pass_traffic, passed), retry_at=1, after=4, traffic=5,
        ),
        Lesson(
            5, "Show or label?", "More laps against classic DAgger.", DETOUR,
            (make_twins, show_twin, label_twin, examine_shown, compared), after=2,
            own_learners=("shown-twin", "labelled-twin"),
        ),
        Lesson(
            6, "The camera", "A learner that sees only 32 by 32 pixels.", "skyway",
            (demonstrate, watch_trouble, correct_fully, seen_enough), retry_at=2,
            own_learners=("stargazer",), shown_at=0, sensor="camera",
        ),
        Lesson(
            7, "Flying lesson", "Show its quadcopter how to fly.", CAVE,
            (practise_flying, demonstrate, fledged), retry_at=1, part=QUAD_SLOT, shown_at=1,
        ),
    )
}  # fmt: skip
EXPERIMENTS, FLYING = (5, 6), 7


def lesson_after(lesson: Lesson) -> Lesson | None:
    """The next lesson of School, if there is one."""
    return next((LESSONS[b] for a, b in pairwise(SCHOOL) if a == lesson.number), None)
