"""A line of guidance at the right moment. {rewind} and {hold} stand for the player's own keys."""

from corrigo.learn.interactive import InteractiveTeaching

TOO_FAST = 1.05
LOOK_AHEAD_S = 0.9
BRIEFINGS = {
    "record": "You are in control for one lap, and it copies you. A faster lap makes it faster.",
    "correct": "It drives into the places where it fails, one after another. When its path turns "
    "red, take over with the arrows and bring it through. Let go, and it drives on.",
    "drill": "It drives up to a place where it gets into trouble. At GO you take over, and drive "
    "it through. If you crash, nothing is learnt, and you get an easier try.",
    "corner": "At GO, drive this corner as fast as you can, against the ghost. It learns your "
    "best try, if that is faster than its own.",
    "dagger": "It keeps control, and will not obey. Press what you would press if you were "
    "driving: it learns from that afterwards.",
}
"""The explanation of each way of teaching, which is shown when it is first used."""

WHILE_WAITING = (
    "It learns from all that you have ever taught it, and newer teaching counts for more.",
    "Stepping in early teaches more than a rescue at the last moment.",
    "Left or Right alone takes only the steering. The learner keeps the speed.",
    "A correction that ends in a crash is not copied, so trying costs nothing.",
    "Hold Space to teach it to go straight on, or to coast.",
)


def driving(course: InteractiveTeaching) -> str:
    run, state = course.run, course.run.state
    plan = run.world.plan
    if run.failures and state.speed < 4 and course.method.labels:
        return "No harm done: a crash is not learnt. {rewind} takes back a mistake."
    if state.speed > TOO_FAST * plan.speed_at(state.progress + LOOK_AHEAD_S * state.speed):
        return "Too fast for what is coming. Let go, or brake."
    if run.seconds < 6:
        return run.world.vehicle.words.first_tip
    if course.method.labels and 8 < run.seconds < 14:
        return "It is noting what it sees, and what you press."
    return ""


def watching(course: InteractiveTeaching) -> str:
    if course.run.seconds < 4:
        return "Hands off. The blue line is where it is about to go."
    if course.learner.config.sensor.is_picture:
        return ""
    return "The thin rays are all that it sees: how far off the walls are."


def failing(course: InteractiveTeaching) -> str:
    if course.run.failures:
        return "You never showed it what to do there."
    return "Its path turns red when trouble lies ahead." if course.run.cues.warned else ""


def labelling(course: InteractiveTeaching) -> str:
    if course.run.seconds < 12:
        return "Keep pressing as if you drove. It will not obey, but it takes notes."
    return ""
