"""Races outside the cups: you against your learner in the workshop, and a friend's ghost."""

from collections.abc import Callable
from functools import partial

from corrigo.career.daily import daily_on
from corrigo.career.drivers import learner_for
from corrigo.career.entry import Entry
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_on
from corrigo.career.starters import Starter, starter_of
from corrigo.learn.setup import Setup
from corrigo.names import MOST_TRAFFIC
from corrigo.run.seeds import Stream
from corrigo.store.learners.store import LearnerStore
from corrigo.ui.app import App, Scene
from corrigo.ui.scenes.driving.podium import Podium, Results, about_the_time
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.track_screen import Frame, Waiting
from corrigo.ui.widgets import Row

YOU = Starter("You", None, None)


def workshop_race(app: App, setup: Setup) -> Scene:
    """A race of you, your learner and rivals. It first waits for any training to end."""
    leave = partial(app.play, setup, None)

    def start() -> None:
        guest = Starter(setup.store.name, "blue", setup.guest.driver) if setup.guest else None
        rivals = rivals_on(setup.track, setup.config.vehicle)[1:]
        field = [*rivals, guest or starter_of(setup.store, setup.pinned), YOU]
        _race(app, setup, field, leave)

    if setup.store.exists() and not setup.store.read().rounds:
        setup.catch_up(app.executor)
    return Waiting(app, Frame(setup.track, "Race", leave), [setup.store], start)


def ghost_race(app: App, setup: Setup, leave: Callable[[], None]) -> None:
    """Race a friend's learner against yours from the same Daily, or else against you."""
    event = daily_on(setup.track)
    own = learner_for(app.logbook, event.part) if event else None

    def entered(store: LearnerStore) -> Starter:
        return starter_of(store, Entry.round_of(store.read()) if event else None)

    ours = entered(own) if own and own != setup.store and own.read().rounds else YOU
    _race(app, setup, [entered(setup.store), ours], leave, has_ghosts=True)


def _race(
    app: App, setup: Setup, grid: list[Starter], leave: Callable[[], None], has_ghosts: bool = False
) -> None:
    def finish(race: Race) -> None:
        key = f"{'ghost' if grid[-1].policy else 'you'} on {setup.track.name}"
        text = about_the_time(race, app.logbook.read().record(key).race_time_s)
        again = Row("Again", partial(_race, app, setup, grid, leave, has_ghosts))
        app.show(Podium(app, Results.of(race), text, [again, Row("Leave", leave)]))
        lap_s = race.own.time_s and race.own.time_s / race.laps
        app.save_progress(lambda old: old.with_result(key, lap_s))

    seed = Stream.PRACTICE.seed(app.next_seed())
    race = Race(
        setup.track, setup.config.vehicle, grid, seed, app.controls,
        traffic=min(setup.traffic, MOST_TRAFFIC + 1 - len(grid)), has_ghosts=has_ghosts,
    )  # fmt: skip
    app.show(RaceScene(app, race, finish, leave))
