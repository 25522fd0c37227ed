"""An event: teach it against the clock, race as its co-driver, and win lost time back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from corrigo.career.championship import prize_in_words, races_left, standing, standings
from corrigo.career.co_driving import CoDriving
from corrigo.career.cups import Event, cup_of, cups_opened, event_after, is_champion
from corrigo.career.drivers import career_learner
from corrigo.career.entry import MOST_BUMPS, Entry
from corrigo.career.race import Race
from corrigo.career.report import ExamReport
from corrigo.career.rivals import rivals_in
from corrigo.career.starters import starter_of
from corrigo.learn.config import Limits
from corrigo.run.seeds import Stream
from corrigo.store.progress import CAR_SLOT, OWN, Progress
from corrigo.ui.app import App
from corrigo.ui.draw.panels.goals import draw_clock, draw_goals
from corrigo.ui.scenes.cards import action_card
from corrigo.ui.scenes.career.clock import ClockDirector
from corrigo.ui.scenes.career.ending import Ending
from corrigo.ui.scenes.career.paint_shop import PaintShop
from corrigo.ui.scenes.driving.podium import Placing, Podium, Results, about_the_time
from corrigo.ui.scenes.driving.race import PLACES, RaceScene
from corrigo.ui.scenes.track_screen import Debrief
from corrigo.ui.widgets import Row

OVERSPENT = "It has had more teaching here than the clock allows. Start over to win stars."
MOST_ROWS = 6


class EventDirector(ClockDirector):
    def __init__(self, app: App, event: Event, leave: Callable[[], None]) -> None:
        self.cup = cup = cup_of(event)
        heading = f"{cup.name if event in cup.events else 'The wild'}: {event.track.name}"
        super().__init__(app, event, career_learner(app.logbook, event.part), heading, leave, cup)
        self._announced = app.logbook.read()
        """The progress as it was when the player was last told what has opened."""

    def debrief(self, entry: Entry, report: ExamReport | None) -> Debrief:
        progress, ways = self.app.logbook.read(), self.teaching_rows(entry, report)
        record = progress.record(self.event.key)
        clock, goals = (
            partial(draw_clock, entry, True),
            partial(draw_goals, self.event, record.stars),
        )
        if not report:
            return Debrief(
                "Record a lap for it to copy.", ways or [self._start_over_row(entry)], clock
            )
        how = "on the grid" if entry.is_eligible else "(steer, to win stars)"
        race = Row("Race", self._race, f"from {PLACES[report.grid_place - 1]} {how}")
        corners, others = self.corner_rows(), ways[1:]
        if not entry.is_clean(report.exam) and ways:
            rows = [ways[0], race, *corners]
        else:
            others = ways
            is_for_pace = corners and (self.beaten_by or not entry.teaching.counts)
            rows = [*corners, race] if is_for_pace else [race, *corners]
        others += [self._start_over_row(entry)] if entry.teaching.recordings else []
        last = [Row("Other ways", partial(self._offer, others), "to teach it")] if others else []
        last += [self._onward(progress)] if record.order else []
        rows = [*self.undo_rows(), rows[0], *self.replay_rows(), *rows[1:]]
        while len(rows) + len(last) > MOST_ROWS and corners[1:]:
            rows.remove(corners.pop())
        return Debrief(self._advice(entry, report), [*rows, *last], clock, goals)

    def _offer(self, rows: list[Row]) -> None:
        self.app.push(action_card(self.app, "Other ways to teach", "", rows))

    def _advice(self, entry: Entry, report: ExamReport) -> str:
        exam, news, newest = report.exam, self.news(), self.store.read().newest
        if self.is_learning:
            return news
        if newest and newest.is_finetuned:
            news = "What it learnt alone does not count in a cup."
        if entry.is_overspent:
            return OVERSPENT
        if entry.is_clean(exam) and not entry.teaching.counts:
            return f"{news or 'It is clean here.'} {_why_nothing_is_won(entry)}"
        if (losses := self.losses()) and (rival := self.to_catch()):
            return f"{news} It loses {losses[0]} to {rival.name}.".strip()
        if entry.is_clean(exam):
            return f"{news} It is ready to race.".strip()
        if not entry.left_s:
            return "The clock has run out. Race, and correct it there, or start over."
        if not exam.failures and exam.bumps <= MOST_BUMPS:
            return f"{news} It waits behind the traffic. Teach it to pass.".strip()
        if not exam.failures:
            return f"{news} It bumps the traffic at the yellow dots. {self.cup.advice}".strip()
        advice = self.cup.advice if self.event is self.cup.events[0] else ""
        return news or f"{self.event.track.spec.about} {advice}"

    def _start_over_row(self, entry: Entry) -> Row:
        def start_over() -> None:
            entry.start_over()
            self.begin_teaching()
            self.report = None
            self.go_on()

        def ask() -> None:
            text = (
                f"{self.store.name} unlearns what you taught it on this track, and the clock is "
                "full again. Your stars stay, and so do the recordings."
            )
            row = Row("Start over", partial(self._after_training, start_over))
            self.app.push(action_card(self.app, "Start over?", text, [row]))

        return Row("Start over", ask, "wind the clock back")

    def _race(self) -> None:
        """The learner races with all that it has been taught, so any training comes first."""
        self._after_training(self._start_race)

    def _after_training(self, then: Callable[[], None]) -> None:
        self.app.executor.cancel(self._mending)
        if self.is_learning:
            self.wait(then)
        else:
            then()

    def _start_race(self) -> None:
        app, report = self.app, self.report
        assert report
        own, setup = starter_of(self.store, report.entry.round), report.entry.setup
        grid, seed = report.grid(rivals_in(self.cup), own), Stream.PRACTICE.seed(app.next_seed())
        race = Race(
            setup.track, setup.config.vehicle, grid, seed, app.controls, report.grid_place - 1,
            self.event.traffic // 2,
        )  # fmt: skip
        self.begin_teaching()
        course = app.course("correct", setup, Limits(), CoDriving(race.own.run))
        course.when_fitted = self.examine
        app.show(RaceScene(app, race, self._finish, self.go_on, course))

    def _finish(self, race: Race) -> None:
        app, key, entry = self.app, self.event.key, Entry.of(self.event, self.store)
        text = about_the_time(race, app.logbook.read().record(key).race_time_s)
        entry.enter_race(app.logbook, race)
        progress = app.logbook.read()
        self.beaten_by = tuple(racer.name for racer in race.order[: race.place - 1])
        losses, rival = self.losses(), self.to_catch()
        if not entry.is_eligible:
            text += f" {_why_nothing_is_won(entry)}"
        elif race.place > 1 and losses and rival:
            text += f" It loses {losses[0]} to {rival.name}."
        text += "".join(
            f" The {cup.name} is open!" for cup in cups_opened(self._announced, progress)
        )
        has_new_trophy, self._announced = progress.trophies != self._announced.trophies, progress
        back = Row("Make it faster" if losses else "Teach it more", self.go_on, "back to the map")
        onward, again = self._onward(progress, has_new_trophy), Row("Race again", self._race)
        rows = [onward, back] if entry.is_eligible else [back, onward]
        results = Results.of(race, has_points=entry.is_eligible and self.event in self.cup.events)
        goals = partial(draw_goals, self.event, progress.record(key).stars)
        app.show(Podium(app, results, text.strip(), [*rows, again, *self.way_out()], goals))
        app.save_progress()

    def _onward(self, progress: Progress, has_new_trophy: bool = False) -> Row:
        following = event_after(self.event, progress)
        is_last = not following and self.event in self.cup.events
        if has_new_trophy or (is_last and standing(self.cup, progress)):
            return Row("The cup's standings", self._show_standings)
        return self._row_to(following, progress)

    def _row_to(self, following: Event | None, progress: Progress) -> Row:
        app, leave = self.app, self.frame.leave
        if is_champion(progress) and "ending" not in progress.told:
            return Row("Go on", lambda: app.show(Ending(app, leave)))
        if not following:
            return Row("On to the cups", leave)
        return Row("Next event", partial(begin_event, app, following, leave), following.track.name)

    def _show_standings(self) -> None:
        app, cup, progress = self.app, self.cup, self.app.logbook.read()
        starters = {x.name: x for x in rivals_in(cup)} | {OWN: starter_of(self.store)}
        table = [(name, points) for name, points in standings(cup, progress) if name in starters]
        own, rows = [name for name, _ in table].index(OWN), [self._row_to(None, progress)]
        assert self.report
        results = Results(
            self.report.world, cup.name, f"{PLACES[own]} in the cup", {"Points": 0.0},
            [Placing(starters[name], (str(points),)) for name, points in table], own,
        )  # fmt: skip
        if left := races_left(cup, progress):
            text = f"For the trophy, score points in {left} more of its events."
        elif trophy := progress.trophies.get(cup.name):
            results = replace(results, trophy=trophy)
            text = f"The {trophy} trophy is yours, and with it {prize_in_words(cup)}."
            car = career_learner(app.logbook, CAR_SLOT)
            rows.insert(0, Row("Try it on", lambda: app.push(PaintShop(app, car, lambda: None))))
        else:
            text = (
                f"The first three win {prize_in_words(cup)}. Your best race in each event counts."
            )
        app.show(Podium(app, results, text, rows))


def _why_nothing_is_won(entry: Entry) -> str:
    if entry.is_overspent:
        return OVERSPENT
    if not (tenths := int(10 * entry.teaching.share_of_enough)):
        return "Only teaching wins stars and points, so it needs your steering here."
    return f"Only teaching wins stars and points. You have about {tenths}0% of what is needed."


def begin_event(app: App, event: Event, leave: Callable[[], None]) -> None:
    EventDirector(app, event, leave).go_on()
