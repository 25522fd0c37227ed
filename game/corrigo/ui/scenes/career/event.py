"""An event: watch it try, teach it against the clock, race, and stand on the podium."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

from corrigo.career import tips
from corrigo.career.cups import Event, cup_of, cup_opened, event_after, is_champion
from corrigo.career.drivers import career_learner
from corrigo.career.entry import Entry
from corrigo.career.race import Race, starter_of
from corrigo.career.rivals import rivals_in
from corrigo.learn.setup import Setup
from corrigo.store.learners.store import LearnerStore
from corrigo.ui.app import App
from corrigo.ui.draw.panels.goals import draw_clock, draw_goals
from corrigo.ui.scenes.cards import action_card
from corrigo.ui.scenes.career.director import Director
from corrigo.ui.scenes.career.ending import Ending
from corrigo.ui.scenes.driving.exits import mode_row
from corrigo.ui.scenes.driving.podium import Podium, about_the_time
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.exam import ExamScene
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import Row
from corrigo.world.referee import Score

OVERSPENT = "It has had more teaching here than the clock allows. Start over to win stars."


class ClockDirector(Director):
    """Teaching against a clock, with an exam after each spell. The Daily shares this."""

    def __init__(
        self, app: App, event: Event, store: LearnerStore, heading: str, leave: Callable[[], None]
    ) -> None:
        super().__init__(app, Frame(event.track, heading, leave))
        self.event, self.store = event, store
        self._examined = ""
        """The checksum of the round whose exam was shown last."""

    @abstractmethod
    def debrief(self, entry: Entry, exam: Score | None) -> Debrief:
        """What to say and offer after an exam. `exam` is None until a lap has been shown."""

    def setups(self) -> list[Setup]:
        return [Entry(self.event, self.store).setup]

    def present(self) -> None:
        app, entry, learner = self.app, Entry.of(self.event, self.store), self.store.read()
        if (best := entry.round) and learner.kept:
            seen, self._examined = self._examined == best.sha256, best.sha256
            app.show(ExamScene(app, self.frame, entry.setup, partial(self.debrief, entry), seen))
        else:
            app.show(
                TrackScreen(app, self.frame, "It knows nothing yet", self.debrief(entry, None))
            )

    def teaching_rows(self, entry: Entry, exam: Score | None) -> list[Row]:
        vehicle, modes = entry.setup.config.vehicle, entry.ways_to_teach(exam)
        return [mode_row(mode, vehicle, partial(self._teach, entry, mode)) for mode in modes]

    def _teach(self, entry: Entry, mode: str) -> None:
        briefing = tips.BRIEFINGS[mode] if self.app.first_time(mode) else ""
        self.drive(entry.spell(mode, briefing), lambda: None, None)


class EventDirector(ClockDirector):
    def __init__(self, app: App, event: Event, leave: Callable[[], None]) -> None:
        self._cup = cup = cup_of(event)
        heading = f"{cup.name if event in cup.events else 'The wild'}: {event.track.name}"
        super().__init__(app, event, career_learner(app.logbook, event.part), heading, leave)

    def debrief(self, entry: Entry, exam: Score | None) -> Debrief:
        rows = self.teaching_rows(entry, exam)
        if exam:
            race = Row("Race", partial(self._race, entry, exam), "against five rivals")
            rows = [race, *rows] if entry.is_ready_to_race(exam) else [*rows, race]
        if entry.spent_s:
            rows.append(
                Row("Start over", partial(self._ask_to_start_over, entry), "wind the clock back")
            )
        won = entry.stars(exam) if exam else frozenset()
        clock, goals = partial(draw_clock, entry, True), partial(draw_goals, self.event, won)
        return Debrief(self._advice(entry, exam), rows, clock, goals)

    def _advice(self, entry: Entry, exam: Score | None) -> str:
        cup, counts, learner = self._cup, entry.teaching.counts, self.store.read()
        is_older = counts and entry.round not in learner.rounds[-1:]
        stays = "Its newest round did no better. " if is_older else ""
        if learner.rounds and learner.rounds[-1].is_finetuned:
            stays = "What it learnt alone does not count in a cup. "
        if not exam:
            return "Record a lap for it to copy."
        if entry.is_overspent:
            return OVERSPENT
        if not exam.failures:
            if counts:
                return f"{stays}This exam is clean, so race to collect its stars."
            return "It is clean here already, but only teaching wins stars. Show it a faster lap."
        if not entry.left_s:
            return "The clock has run out. Race, and save it with your takeovers, or start over."
        if entry.teaching.seconds:
            if counts:
                return f"{stays}It still fails at the crosses."
            return "You did not steer or brake, and only teaching wins stars."
        return f"{self.event.track.spec.about} {cup.advice if self.event is cup.events[0] else ''}"

    def _ask_to_start_over(self, entry: Entry) -> None:
        def start_over() -> None:
            entry.start_over()
            self.go_on()

        text = (
            f"{self.store.name} unlearns what you taught it on this track, and the clock is full "
            "again. Your stars stay, and so do the recordings."
        )
        self.app.push(action_card(self.app, "Start over?", text, [Row("Start over", start_over)]))

    def _race(self, entry: Entry, exam: Score) -> None:
        field, setup = [*rivals_in(self._cup), starter_of(self.store, entry.round)], entry.setup
        finish = partial(self._finish, entry, exam)
        self.app.show(
            RaceScene(self.app, setup.track, setup.config.vehicle, field, finish, self.frame.leave)
        )

    def _finish(self, entry: Entry, exam: Score, race: Race) -> None:
        app, key, cup, leave = self.app, self.event.key, self._cup, self.frame.leave
        before, stars = app.logbook.read(), entry.enter_result(app.logbook, exam, race)
        after, text = app.logbook.read(), about_the_time(app, race, before.record(key).race_time_s)
        if not entry.teaching.counts:
            text += " Stars are only for a learner that you have taught here."
        elif entry.is_overspent:
            text += f" {OVERSPENT}"
        elif opened := cup_opened(cup, before, after):
            text += f" The {opened.name} is open!"
        rows = []
        if is_champion(after) and "ending" not in after.told:
            rows.append(Row("Go on", lambda: app.show(Ending(app, leave))))
        elif following := event_after(self.event, after):
            begin = partial(begin_event, app, following, leave)
            rows.append(Row("Next event", begin, following.track.name))
        elif stars:
            rows.append(Row("On to the cups", leave))
        again = Row("Race again", partial(self._race, entry, exam))
        rows += [again, Row("Back to teaching", self.go_on), Row("Leave", leave)]
        app.show(Podium(app, race, text.strip(), rows, partial(draw_goals, self.event, stars)))
        app.save_progress()


def begin_event(app: App, event: Event, leave: Callable[[], None]) -> None:
    EventDirector(app, event, leave).go_on()
