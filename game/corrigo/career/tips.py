"""A line of guidance at the right moment. {rewind} and {hold} stand for the player's own keys."""

from corrigo.learn.live import Live
from corrigo.world.vehicles.base import controller

TOO_FAST = 1.05
LOOK_AHEAD_S = 0.9


def driving(live: Live) -> str:
    run, state = live.run, live.run.state
    plan = controller(live.track, run.world.vehicle).plan
    if run.failures and state.speed < 4 and live.teaches:
        return "No harm done: a crash is not learnt. {rewind} takes back a mistake."
    if state.speed > TOO_FAST * plan.speed_at(state.progress + LOOK_AHEAD_S * state.speed):
        return "Too fast for what is coming. Let go, or brake."
    if run.seconds < 6:
        return run.world.vehicle.words.first_tip
    return "Each moment of this lap is a label: what it sees, and what you press." * (
        live.teaches and 8 < run.seconds < 14
    )


def watching(live: Live) -> str:
    if live.run.seconds < 5:
        return "Hands off. The blue line is where it is about to go."
    return "It never saw how you would get back from there." * bool(live.run.failures)


def correcting(live: Live) -> str:
    last = live.run.last
    if last and any(last.control):
        return "Good. Each correction is a label where it had none."
    if live.run.cues.warned:
        return "Its path is red. Steer now!"
    return "Hands off while it does well. Step in when its path turns red." * (
        live.run.seconds < 11
    )


def labelling(live: Live) -> str:
    return "Keep pressing as if you drove. It will not obey, but it takes notes." * (
        live.run.seconds < 12
    )
