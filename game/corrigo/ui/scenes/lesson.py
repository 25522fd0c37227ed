"""Showing a lesson, a step at a time."""

from collections.abc import Callable
from functools import partial

import pygame

from corrigo.career.attempt import Attempt, Lesson
from corrigo.career.lessons import LESSONS
from corrigo.career.steps import Answer, Go, Look, Quiz, Step, Survey, Tell, Verdict
from corrigo.errors import UserError, describe
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.worker import Job
from corrigo.store.learners.store import LearnerStore
from corrigo.ui.app import App
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import curves
from corrigo.ui.draw.panels.medals import METALS, draw_medal
from corrigo.ui.draw.panels.notices import draw_notice
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.backdrop import Backdrop
from corrigo.ui.scenes.cards import BODY_INK, Card, lay_card
from corrigo.ui.scenes.driving.drive import DEAF_S, Drive, LessonRun
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.widgets import Row, hint_bar


def begin_lesson(app: App, lesson: Lesson) -> None:
    LessonDirector(app, Attempt(app.home, app.progress(), lesson)).go_on()


class LessonDirector:
    """Turns each step into a scene."""

    def __init__(self, app: App, attempt: Attempt) -> None:
        self.app, self.attempt = app, attempt

    def go_on(self) -> None:
        """Close the previous run first, so that all of it is learnt before the next step."""
        app, interlude = self.app, Interlude(self)
        app.show(interlude)
        interlude.learners = self.attempt.taught()
        with app.reporting():
            self.attempt.save()
        for store in interlude.learners:
            if not app.worker.job_for(store):
                app.retrain(store, BehaviourCloning())

    def advance(self) -> None:
        self.attempt.advance()
        self.go_on()

    def start_over(self) -> None:
        self.attempt.start_over()
        self.go_on()

    def present(self, step: Step, interlude: "Interlude") -> None:
        app = self.app
        match step:
            case Survey(setup):
                # One seed for the lesson, so that its steps tell of the same practice run.
                teaching = TeachingConfig(
                    BehaviourCloning(), (setup.track,), self.attempt.lesson.number
                )
                job = app.worker.submit(survey, setup.store, teaching, setup.pinned)
                interlude.survey = job, step
            case Go(mode=mode, setup=setup):
                lesson = LessonRun(step, self.advance, self.go_on, app.to_title)
                app.show(Drive(app, setup, mode, lesson))
            case Look(setup, shift):
                app.show(CovariateShiftMap(app, setup, app.to_title, shift, self.advance))
            case Tell(title, text):
                self._card(title, text, [Row("Go on", self.advance)])
            case Quiz(question, answers):
                rows = [Row(answer.text, partial(self._answer, answer)) for answer in answers]
                self._card("One question", question, rows)
            case Verdict():
                self._award(step)

    def show_problem(self, text: str) -> None:
        rows = [Row("Start the lesson over", self.start_over), Row("Leave", self.app.to_title)]
        for lender in LESSONS.values():
            if lender.lends and lender.lends == self.attempt.lesson.borrows:
                redo = partial(begin_lesson, self.app, lender)
                rows.insert(1, Row(f"Do lesson {lender.number} again", redo))
        self._card("The lesson cannot go on", text, rows)

    def _card(self, title: str, text: str, rows: list[Row]) -> None:
        self.app.push(Card(title, text, lambda: rows, self.app.to_title, DEAF_S))

    def _answer(self, answer: Answer) -> None:
        if answer.right:
            self._card("Yes", answer.why, [Row("Go on", self.advance)])
        else:
            rows = [Row("Try again", self.app.pop)]
            self.app.push(Card("Not quite", answer.why, lambda: rows, self.app.pop))

    def _award(self, verdict: Verdict) -> None:
        app, lesson = self.app, self.attempt.lesson
        following = LESSONS.get(lesson.number + 1)
        borrowers = [
            n for n, other in LESSONS.items() if lesson.lends and other.borrows == lesson.lends
        ]
        self.attempt.award(verdict.medal, following.number if following else None, borrowers)
        with app.reporting():
            self.attempt.save()
        rows = [Row("Try again", self.start_over), Row("Title screen", app.to_title)]
        if following:
            onward = LessonDirector(app, Attempt(app.home, self.attempt.progress, following))
            rows.insert(0, Row("Next lesson", onward.go_on, following.title))
        app.sound.play("medal")
        app.push(Result(lesson, verdict, rows, app.to_title))


class Interlude(Backdrop):
    """The screen shown between a lesson's steps, while the trainer works."""

    def __init__(self, director: LessonDirector) -> None:
        self._director, self.learners = director, list[LearnerStore]()
        self.survey: tuple[Job, Survey] | None = None
        self.stage(director.attempt.setup())

    @property
    def _job(self) -> Job | None:
        return next(filter(None, map(self._director.app.worker.job_for, self.learners)), None)

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._director.app.to_title()

    def hear(self, job: Job) -> None:
        if job.error and job.store in self.learners and self._director.app.on_top(self):
            self._director.show_problem(job.error)
        elif self.survey and job is self.survey[0] and job.result:
            self._present(partial(self.survey[1].then, job.result))

    def update(self, dt: float) -> None:
        super().update(dt)
        if not self._job and not self.survey:
            self._present(self._director.attempt.step)

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        if self._director.app.on_top(self) and (job := self._job):
            lesson = self._director.attempt.lesson
            draw_notice(canvas, job.title, f"Lesson {lesson.number}: {lesson.title}", job.progress)
            hint_bar(canvas, [("Esc", "leave")])

    def _present(self, make: Callable[[], Step]) -> None:
        try:
            self._director.present(make(), self)
        except (UserError, OSError) as error:
            self._director.show_problem(describe(error))


class Result(Card):
    def __init__(
        self, lesson: Lesson, verdict: Verdict, rows: list[Row], back: Callable[[], None]
    ) -> None:
        super().__init__(lesson.title, verdict.text, lambda: rows, back, DEAF_S)
        self._number, self._medal, self._shown_s = lesson.number, verdict.medal, 0.0
        self._learners = [(store.name, store.read()) for store in verdict.learners]

    def update(self, dt: float) -> None:
        super().update(dt)
        self._shown_s += dt

    def draw(self, canvas: Canvas) -> None:
        charted = any(len(learner.rounds) > 1 for _, learner in self._learners)
        text_height = canvas.paragraph_height(self._text, 460, 19)
        width, height = 520 + 440 * charted, 206 + text_height + self.choices.height
        box = Box((canvas.width - width) / 2, (canvas.height - height) / 2 - 10, width, height)
        x, grown = box.x + 30, min(self._shown_s / 0.4, 1.0)
        lay_card(canvas, box)
        draw_medal(
            canvas, (x + 48, box.y + 72), 46 * grown * (1 + 2 * grown * (1 - grown)), self._medal
        )
        canvas.text(f"Lesson {self._number}: {self._title}", (x + 120, box.y + 52), 20, INK.muted)
        medal = f"{self._medal.capitalize()} medal"
        canvas.text(medal, (x + 118, box.y + 92), 44, METALS[self._medal], bold=True)
        canvas.paragraph(self._text, Box(x, box.y + 162, 460, text_height), 19, BODY_INK)
        self.choices.draw(canvas, x, box.y + 182 + text_height, 460)
        if charted:
            curves(canvas, Box(box.x + 530, box.y + 30, 400, height - 56), self._learners)
        hint_bar(canvas, self.choices.hints())
