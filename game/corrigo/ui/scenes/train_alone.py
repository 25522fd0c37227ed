"""Train alone: a round of fine-tuning, with its newest checkpoint driving many vehicles at once."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.learn.course import Course
from corrigo.learn.executors import Job
from corrigo.learn.methods.finetune import CHECKPOINTS, Checkpoint, Finetune, best_of
from corrigo.learn.setup import Setup
from corrigo.run.exam import exam_laps, exam_starts
from corrigo.run.seeds import Stream
from corrigo.run.solo import Solos, is_fast
from corrigo.ui.app import App
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.fleet import draw_failures, draw_vehicles
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.view import View
from corrigo.ui.scenes.backdrop import INNER, LEFT
from corrigo.ui.scenes.cards import BODY_INK
from corrigo.ui.scenes.driving.exits import mode_row
from corrigo.ui.scenes.track_screen import Debrief, Frame, TrackScreen
from corrigo.ui.widgets import Hint, Row
from corrigo.world.physics import world_of
from corrigo.world.state import TICK_S

SPEED = 4
VEHICLES, SLOW_VEHICLES = 32, 6
MOST_FRAME_S = 0.012
"""Driving takes at most this long in a frame. A slow policy is then shown at a lower speed."""
CHART_HEIGHT = 160
EXPLAINED = (
    "It practises by trial and error, here and on tracks like its own. That is reinforcement "
    "learning, not imitation, so it wins nothing in a cup or the Daily."
)


class TrainAlone(TrackScreen):
    def __init__(self, app: App, setup: Setup) -> None:
        leave = partial(app.play, setup, None)
        super().__init__(app, Frame(setup.track, setup.store.name, leave), "Training alone")
        self._setup, self._paint = setup, PAINTS[setup.store.read().paint]
        self._course: Course | None = None
        self._training: Job | None = None
        self._policy: Policy | None = None
        self._runs: Solos | None = None
        self._shown = 0
        """How many checkpoints have had their turn on the map."""
        self._owed_s, self._ages_s = 0.0, list[float]()
        if newest := setup.store.read().newest:
            self._drive_with(load_policy(setup.store, newest))
        # Driving that has yet to be learnt becomes a round first.
        setup.catch_up(app.executor)

    @property
    def checkpoints(self) -> Sequence[Checkpoint]:
        return self._training.news if self._training else ()

    def update(self, dt: float) -> None:
        super().update(dt)
        store = self._setup.store
        if not (self._course or self.debrief or self.app.executor.job_for(store)):
            self._begin()
        if self._training and len(self.checkpoints) > self._shown:
            self._shown, learner = len(self.checkpoints), store.read()
            graph = store.graph(learner.newest) if learner.config.model == "own" else None
            self._drive_with(NetworkPolicy(learner.config, self.checkpoints[-1].weights, graph))
        self._drive(dt)

    def hear(self, job: Job) -> None:
        if job.store != self._setup.store:
            return
        if job.error:
            self.show_error(job.error, [Row("Leave", self.frame.leave)])
        elif job is self._training:
            self._finish()

    def close(self) -> None:
        if not self.debrief:
            self.app.executor.cancel(self._training)

    def hints(self) -> list[Hint]:
        return super().hints() if self.debrief else [("Esc", "stop, and keep it as it was")]

    def draw_on_map(self, canvas: Canvas, view: View) -> None:
        if self._runs:
            draw_failures(canvas, view, self._runs.failed_at, self._ages_s)
            draw_vehicles(canvas, view, self._runs, self._paint)

    def draw_body(self, canvas: Canvas, y: float) -> float:
        if self.debrief and not self.checkpoints:
            return y
        scores = [each.score for each in self.checkpoints]
        kept = self.checkpoints.index(best_of(self.checkpoints)) if self.debrief else -1
        charts = (
            ("Failures per lap", [x.failures_per_lap for x in scores], "{:.2f}", 0.1),
            ("Lap time, over many tracks", [x.mean_lap_s for x in scores], "{:.1f} s", None),
        )
        for title, values, form, least_top in charts:
            _draw_chart(
                canvas, Box(LEFT, y, INNER, CHART_HEIGHT), title, values, form, least_top, kept
            )
            y += CHART_HEIGHT + 10
        if not self.debrief:
            done = self._training.progress if self._training else 0.0
            canvas.gauge(Box(LEFT, y + 6, INNER, 8), done, INK.good)
            canvas.paragraph(EXPLAINED, Box(LEFT, y + 32, INNER, 160), 19, BODY_INK)
        return y + 4

    def _begin(self) -> None:
        setup = self._setup
        rounds = len(setup.store.read().rounds) + 1
        teaching = replace(setup.teaching(Finetune()), rounds=rounds)
        self._course = Course(setup.pupil(), teaching, executor=self.app.executor)
        self._training = self._course.job

    def _finish(self) -> None:
        app, setup = self.app, self._setup
        assert self._training
        round_, kept = self._training.result, best_of(self.checkpoints)
        self.title, self._shown = f"Round {round_.round}, trained alone", len(self.checkpoints)
        self._drive_with(load_policy(setup.store, round_))
        text = "It keeps the checkpoint marked in green. You can still correct it."
        if not kept.done:
            text = "Practice did not help, so it drives as it did before."
        with_it = replace(setup, pinned=round_)
        rows = [
            mode_row(mode, setup.config.vehicle, partial(app.play, where, mode))
            for mode, where in (("watch", with_it), ("race", with_it), ("correct", setup))
        ]
        self.show_debrief(Debrief(text, [*rows, Row("Menu", self.frame.leave)]))
        app.sound.play("saved")

    def _drive_with(self, policy: Policy) -> None:
        """From now on this policy drives. The vehicles go on from where they are."""
        world, runs = world_of(self.frame.track, policy.config.vehicle), self._runs
        if runs:
            starts = [(world, runs.batch.state(run)) for run in runs.batch.all.tolist()]
        else:
            count = VEHICLES if is_fast(policy) else SLOW_VEHICLES
            starts = [*exam_starts([world], count, Stream.PRACTICE, 0)]
        self._policy, self._runs, self._ages_s = policy, exam_laps(policy, starts), []

    def _drive(self, dt: float) -> None:
        if not (self._runs and self._policy):
            return
        self._owed_s += dt * SPEED
        until = time.perf_counter() + MOST_FRAME_S
        while self._owed_s >= TICK_S and time.perf_counter() < until:
            self._owed_s -= TICK_S
            self._runs.tick()
            if len(self._runs.going) < len(self._runs.batch.all):
                self._drive_with(self._policy)
        self._owed_s %= TICK_S
        unseen = len(self._runs.failed_at) - len(self._ages_s)
        self._ages_s = [age_s + dt for age_s in self._ages_s] + [0.0] * unseen


def _draw_chart(
    canvas: Canvas,
    box: Box,
    title: str,
    values: Sequence[float | None],
    form: str,
    least_top: float | None,
    kept: int,
) -> None:
    """A point for each checkpoint. With a `least_top`, the axis runs from 0 to at least that."""
    canvas.bar(box, INK.raised)
    inner, known = box.inset(14), {i: x for i, x in enumerate(values) if x is not None}
    canvas.text(title, (inner.x, box.y + 20), 16, INK.muted)
    if not known:
        waiting = "No lap finished yet" if values else "Getting ready…"
        canvas.text(waiting, box.centre, 16, INK.muted, "centre")
        return
    low, high = min(known.values()), max(known.values())
    low, high = (0.0, max(high, least_top)) if least_top else (min(low, 0.85 * high), high)
    xs = np.interp([*known], (0, CHECKPOINTS), (inner.x + 22, inner.right - 22))
    ys = np.interp([*known.values()], (low, high), (box.bottom - 16, box.y + 62))
    canvas.line(np.column_stack([xs, ys]), INK.learner, 2)
    for (i, value), x, y in zip(known.items(), xs, ys, strict=True):
        colour = INK.good if i == kept else INK.learner
        canvas.circle((x, y), 6 if i == kept else 4, colour)
        ink = INK.good if i == kept else INK.text
        canvas.text(form.format(value), (x, y - 16), 14, ink, "centre", bold=i == kept)
