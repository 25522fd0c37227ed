"""The editor's view of a draft, simple enough to redraw at every frame of a drag."""

import numpy as np

from corrigo.tracks.draft import Draft
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, look_of
from corrigo.ui.draw.world.bridges import draw_deck
from corrigo.ui.draw.world.scenery import ICE, runs_of
from corrigo.ui.draw.world.view import View
from corrigo.world.obstacles import usual_places

GRID_M = (5, 10, 50, 100, 500, 1000, 5000)
PIECE = 12
_ARROW = np.array([(3.6, 0), (1.6, 0.9), (2.2, 0), (1.6, -0.9)])


def grid_step(view: View) -> int:
    return next((step for step in GRID_M if step * view.zoom > 36), GRID_M[-1])


def draw_plan(canvas: Canvas, view: View, draft: Draft) -> None:
    track = draft.track
    look, step = look_of(track), grid_step(view)
    ground = look.ground.mix(INK.panel, 0.6)
    canvas.clear(ground)
    low, high = view.middle - view.radius_m, view.middle + view.radius_m
    xs, ys = (np.arange(a // step * step, b, step) for a, b in zip(low, high, strict=True))
    grid = [[(x, low[1]), (x, high[1])] for x in xs] + [[(low[0], y), (high[0], y)] for y in ys]
    canvas.lines(view(grid), ground.mix(WHITE, 0.06))

    seen = view.near(track.centre, track.half_width + 2)
    for marked, colour in ((seen, look.road.mix(WHITE, 0.08)), (seen & (track.grip < 1), ICE)):
        for run in runs_of(marked):
            # In pieces, because where one shape overlaps itself it would have a hole.
            for rows in (run[i : i + PIECE + 2] for i in range(0, len(run) - 1, PIECE)):
                canvas.polygon(view(np.vstack([track.left[rows], track.right[rows[::-1]]])), colour)
    for edge, open_ in zip((track.left, track.right), track.open, strict=True):
        canvas.lines([view(edge[run]) for run in runs_of(seen & ~open_)], look.wall, 2)
        canvas.dots(view(edge[seen & open_][:: max(round(7 / view.zoom), 1)]), 2, INK.danger)
    for crossing in track.crossings:
        draw_deck(canvas, view, track, crossing, look)
    canvas.line(view([track.left[0], track.right[0]]), WHITE, 3)
    x, y = track.tangent[0]
    canvas.polygon(view(track.centre[0] + _ARROW @ [[x, y], [-y, x]] * 8 / view.zoom), WHITE)
    points = draft.points[:, :2]
    roomy = track.length * view.zoom / len(points) > 14
    spots = view(points[view.near(points)])
    canvas.dots(spots, 7 if roomy else 0, BLACK)
    canvas.dots(spots, 5 if roomy else 1, INK.learner)
    for obstacle in usual_places(track):
        canvas.circle(
            view((obstacle.x, obstacle.y)), max(obstacle.radius * view.zoom, 4), INK.danger
        )
    if draft.flaw:
        canvas.circle(view(draft.flaw.where), 28, INK.danger, 3)
        canvas.cross(view(draft.flaw.where) + np.array([26, -26]), 7, INK.danger, 4)
