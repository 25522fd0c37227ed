"""Teaching against a clock, with training and exams in the background, in events and the Daily."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

from corrigo.career import tips
from corrigo.career.corner_practice import Stopwatch
from corrigo.career.corners import Loss
from corrigo.career.cups import Cup, Event
from corrigo.career.entry import Entry
from corrigo.career.laps import SoloLap
from corrigo.career.report import ExamReport, report_on
from corrigo.career.steps import DriveStep
from corrigo.learn.analysis.mended import FINDING_MENDED, Mended, find_mended
from corrigo.learn.executors import Job
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.setup import Setup
from corrigo.store.learners.store import LearnerStore
from corrigo.ui.app import App
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.career.director import Director
from corrigo.ui.scenes.career.event_map import EventMap
from corrigo.ui.scenes.driving.corner import CornerScene
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.exits import DriveTask, mode_row
from corrigo.ui.scenes.track_screen import Debrief, Frame
from corrigo.ui.widgets import Row
from corrigo.world.state import State

EXAMINING = "Taking its exam…"
MOST_CORNERS = 3


class ClockDirector(Director):
    def __init__(
        self,
        app: App,
        event: Event,
        store: LearnerStore,
        heading: str,
        leave: Callable[[], None],
        cup: Cup | None = None,
    ) -> None:
        """The `cup` gives the rivals."""
        super().__init__(app, Frame(event.track, heading, leave))
        self.event, self.store, self._cup = event, store, cup
        self.report: ExamReport | None = None
        self.mended: Mended | None = None
        record = app.logbook.read().record(event.key)
        self.beaten_by = record.order[: (record.place or 1) - 1]
        """The rivals who finished ahead in the last race."""
        self._earlier = list[ExamReport]()
        """The exam from before the latest teaching run, then the exams taken during that run."""
        self._recordings_before = 0
        """How many recordings the learner had when the latest teaching run began."""
        self._is_outdated = False
        """Whether `report` was already about to be replaced when that run began."""
        self._examining: Job | None = None
        self._mending: Job | None = None

    @abstractmethod
    def debrief(self, entry: Entry, report: ExamReport | None) -> Debrief:
        """What to say and offer. There is no report until a lap has been shown."""

    def setups(self) -> list[Setup]:
        return [Entry(self.event, self.store).setup]

    def go_on(self) -> None:
        self.setups()[0].catch_up(self.app.executor)
        self.examine()
        self.present()

    def present(self) -> None:
        self.app.show(EventMap(self))

    @property
    def is_learning(self) -> bool:
        """Whether the exam on the map is about to be replaced."""
        jobs = (x for x in self.app.executor.jobs if x.store == self.store and not x.stale)
        return any(job is not self._mending for job in jobs)

    @property
    def is_clean(self) -> bool:
        report = self.report
        return bool(report and report.entry.is_clean(report.exam) and report.entry.is_eligible)

    def examine(self) -> None:
        """Have the round that drives take its exam, unless it has or is about to."""
        learner = self.store.read()
        driving = Entry.round_of(learner) if learner.kept else None
        if not driving:
            self.report = None
        if not driving or self._examining or (self.report and self.report.is_of(driving)):
            return
        work = partial(report_on, self.store, self.event, self._cup)
        self._examining = self.app.executor.submit(Job(EXAMINING, work, self.store, self._hear))

    def _hear(self, job: Job) -> None:
        self._examining = None
        if job.error:
            return
        self._earlier += [self.report] if self.report and not self._is_outdated else []
        self.report, self._is_outdated = job.result, False
        job.result.entry.enter_exam(self.app.logbook, job.result.exam, job.result.time_s)
        self.app.save_progress()
        self.examine()

    def debrief_now(self) -> Debrief | None:
        """The map's text and menu, or None while the first exam is still on its way."""
        entry, report = Entry.of(self.event, self.store), self.report
        if not report and self.is_learning:
            return None
        if report and entry.round and report.is_of(entry.round):
            # Teaching that came after the exam may be what makes it count.
            entry.enter_exam(self.app.logbook, report.exam, report.time_s)
            self.app.save_progress()
            self._look_for_mended(report)
        return self.debrief(entry, report)

    def crosses_gone(self) -> list[State]:
        if not (self._earlier and self.report):
            return []
        return self._earlier[0].crosses_missing_in(self.report)

    def crosses_new(self) -> list[State]:
        if not (self._earlier and self.report):
            return []
        return self.report.crosses_missing_in(self._earlier[0])

    def news(self) -> str:
        """Say what the latest teaching run changed."""
        if self.is_learning:
            return "It is learning from you…"
        if not (self._earlier and self.report):
            return ""
        gone, new = len(self.crosses_gone()), len(self.crosses_new())
        news = f"Before and after: {self.report.change_since(self._earlier[0])}."
        news += " Green ticks mark crosses that went." if gone else ""
        return news + (" Ringed crosses are new." if new else "")

    def to_catch(self) -> SoloLap | None:
        return self.report.to_catch(self.beaten_by) if self.report else None

    def losses(self) -> list[Loss]:
        """The corners where it loses most time. They are shown after a clean exam or a defeat."""
        report, rival = self.report, self.to_catch()
        if not (report and rival and (self.beaten_by or report.entry.is_clean(report.exam))):
            return []
        return report.losses_to(rival)[:MOST_CORNERS]

    def shortcuts(self) -> dict[str, Row]:
        return {"U": Row("Undo", self._undo)} if self._undo_points() else {}

    def _undo_points(self) -> list[ExamReport]:
        """The earlier exams that Undo can go back to, by dropping whole recordings.

        The Daily has no Undo, because that would wind its clock back.
        """
        if self.is_learning or self.event.counts_every_track:
            return []
        return [x for x in self._earlier if x.entry.round and not x.entry.round.lines]

    def undo_rows(self) -> list[Row]:
        """An Undo row if the latest teaching made the learner worse, or else no row."""
        is_worse = self.report and any(map(self.report.is_worse_than, self._undo_points()))
        return [Row("Undo", self._undo, "it was better before")] if is_worse else []

    def replay_rows(self) -> list[Row]:
        """A Before and after row if the latest teaching mended a corner, or else no row."""
        if not self.mended:
            return []
        show = partial(BeforeAfter, self.app, self.mended, self.store.read(), self.app.pop)
        return [Row("Before and after", lambda: self.app.push(show()), "see what you mended")]

    def teaching_rows(self, entry: Entry, report: ExamReport | None) -> list[Row]:
        modes = entry.ways_to_teach(report.exam if report else None)
        vehicle = entry.setup.config.vehicle
        return [mode_row(mode, vehicle, partial(self._teach, mode)) for mode in modes]

    def corner_rows(self) -> list[Row]:
        return [
            Row(
                x.corner.name.capitalize(),
                partial(self._practise, x),
                f"win back {x.seconds:.1f} s",
            )
            for x in self.losses()
        ]

    def begin_teaching(self) -> None:
        """Make the present exam the baseline that later exams are compared with."""
        self.app.executor.cancel(self._mending)
        self._earlier, self.mended, self._mending = [], None, None
        self._recordings_before = len(self.store.read().recordings)
        self._is_outdated = self.is_learning

    def _task(self, step: DriveStep) -> DriveTask:
        self.begin_teaching()
        return DriveTask(step, self.go_on, None, self.go_on, exams=self)

    def _briefing(self, idea: str) -> str:
        return tips.BRIEFINGS[idea] if self.app.first_time(idea) else ""

    def _teach(self, mode: str) -> None:
        step = Entry.of(self.event, self.store).spell(mode, self._briefing(mode))
        self.app.show(Drive(self.app, step.setup, mode, self._task(step)))

    def _practise(self, loss: Loss) -> None:
        if self.report and (ghost := self.to_catch()):
            watch = Stopwatch(loss.corner, self.report.lap, ghost)
            step = Entry.of(self.event, self.store).corner(watch, self._briefing("corner"))
            self.app.show(CornerScene(self.app, self._task(step), watch))

    def _undo(self) -> None:
        """Go back to the last exam that was clearly better, or else to before the teaching run."""
        assert self.report
        ways = self._undo_points()
        back = ([*filter(self.report.is_worse_than, ways)] or ways[:1])[-1]
        assert back.entry.round
        back.entry.keep_first(max(len(back.entry.round.ticks), self._recordings_before))
        self.begin_teaching()
        self.report = back
        self.go_on()
        self.app.toast("That teaching is undone. History, in the garage, can restore it.")

    def _look_for_mended(self, report: ExamReport) -> None:
        def note(job: Job) -> None:
            self.mended = job.result

        before = self._earlier[0] if self._earlier else None
        if self._mending or self.is_learning or not (before and before.entry.round):
            return
        if report.exam.failures < before.exam.failures:
            work = partial(find_mended, LearnerTrainer(self.store), before.entry.round.round)
            self._mending = self.app.executor.submit(Job(FINDING_MENDED, work, self.store, note))
