"""Showing a lesson, a step at a time."""

from collections.abc import Callable
from functools import partial

from corrigo.career.attempt import Attempt, Lesson
from corrigo.career.cups import SCHOOL
from corrigo.career.lessons import lesson_after
from corrigo.career.steps import Answer, DriveStep, Examine, Look, Quiz, Step, Survey, Tell, Verdict
from corrigo.learn.analysis.covariate_shift import survey_job
from corrigo.learn.setup import Setup
from corrigo.store.progress import Medal
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import METALS, draw_medal
from corrigo.ui.scenes.career.director import Director
from corrigo.ui.scenes.exam import ExamScene
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import Row


class LessonDirector(Director):
    """Turns each step into a scene."""

    def __init__(self, app: App, lesson: Lesson, leave: Callable[[], None]) -> None:
        heading = (
            f"Lesson {SCHOOL.index(lesson.number) + 1}: {lesson.title}"
            if lesson.number in SCHOOL
            else lesson.title
        )
        super().__init__(app, Frame(lesson.track, heading, leave))
        self.attempt = Attempt(app.logbook, lesson)

    def setups(self) -> list[Setup]:
        return self.attempt.setups()

    def way_out(self) -> list[Row]:
        return [Row("Start the lesson over", self._start_over), *super().way_out()]

    def present(self) -> None:
        self._show(self.attempt.step())

    def _show(self, step: Step) -> None:
        app = self.app
        match step:
            case Survey(setup, following, taught_on):
                self.wait(lambda: self._show(following(job.result)))
                job = app.executor.submit(survey_job(setup.store, (setup.track, *taught_on)))
            case DriveStep(mode=mode):
                app.first_time(mode)
                self.drive(step, self.attempt.advance, self.go_on)
            case Examine(setup, then):
                app.show(
                    ExamScene(app, self.frame, setup, lambda score: self._debrief(then(score)))
                )
            case Look(setup, shift):
                app.show(CovariateShiftMap(app, setup, self.frame.leave, shift, self._advance))
            case Tell(title, text):
                self._say(title, self._debrief(text))
            case Quiz(question, answers):
                rows = [Row(answer.text, partial(self._answer, answer)) for answer in answers]
                self._say("One question", Debrief(question, rows))
            case Verdict():
                self._say("Now you know", self._debrief(step))

    def _say(self, title: str, debrief: Debrief) -> None:
        self.app.show(TrackScreen(self.app, self.frame, title, debrief))

    def _advance(self) -> None:
        self.attempt.advance()
        self.go_on()

    def _start_over(self, at: int = 0) -> None:
        self.attempt.start_over(at)
        self.go_on()

    def _answer(self, answer: Answer) -> None:
        if answer.right:
            self._say("Yes", self._debrief(answer.why))
        else:
            self.attempt.wrong_answers += 1
            self._say("Not quite", Debrief(answer.why, [Row("Try again", self.present)]))

    def _debrief(self, outcome: Verdict | str) -> Debrief:
        if isinstance(outcome, str):
            return Debrief(outcome, [Row("Go on", self._advance)])
        app, lesson, leave, medal = self.app, self.attempt.lesson, self.frame.leave, outcome.medal
        self.attempt.finish(medal)
        app.save_progress()
        again = Row("Try again", partial(self._start_over, lesson.retry_at))
        if not medal:
            return Debrief(outcome.text, [again, Row("Leave", leave)])
        onward = Row("On to the cups", leave)
        if following := lesson_after(lesson):
            begin = partial(begin_lesson, app, following, leave)
            onward = Row("Next lesson", begin, following.title)
        app.sound.play("medal")
        return Debrief(outcome.text, [onward, again], partial(_draw_award, medal))


def begin_lesson(app: App, lesson: Lesson, leave: Callable[[], None]) -> None:
    LessonDirector(app, lesson, leave).go_on()


def _draw_award(medal: Medal, canvas: Canvas, box: Box) -> None:
    draw_medal(canvas, (box.x + 28, box.y + 24), 25, medal)
    canvas.text(
        f"{medal.capitalize()} medal", (box.x + 72, box.y + 28), 34, METALS[medal], bold=True
    )
