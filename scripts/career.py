"""Simulated players go through the career by key events alone, for the tables of docs/figures.md.

After each race that they lose on a road, they spend a minute on the corners that the game names.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any, cast

from corrigo.career.cups import CUPS, Cup, Event
from corrigo.career.lessons import FLYING, LESSONS
from corrigo.career.race import Race
from corrigo.career.report import ExamReport
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.pool import processes
from corrigo.lab.runner import ResultRow
from corrigo.lab.stats import column, grouped
from corrigo.learn.training.dense import compiled_descend
from corrigo.names import PLAYERS
from corrigo.store.home import Home
from corrigo.ui.app import App
from corrigo.ui.scenes.career.event import EventDirector
from corrigo.ui.scenes.career.event_map import EventMap
from corrigo.ui.scenes.career.lesson import begin_lesson
from corrigo.ui.scenes.driving.corner import CornerScene
from corrigo.ui.scenes.driving.podium import Podium
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window
from corrigo.world.state import TICK_S
from scripts.races import RaceWatch
from scripts.steered_game import SteeredGame, TrainerOnGameTime
from scripts.student import Student

CORNERS_S = 60.0


def play(player: str, seed: int, cups: list[int], folder: Path | None) -> list[ResultRow]:
    """A row for School, and one for each event of these cups."""
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    open_window(must_be_seen=False)
    compiled_descend()
    with tempfile.TemporaryDirectory() as scratch:
        home = Home((folder or Path(scratch)) / f"{player}-{seed}")
        game = SteeredGame(App(home, TrainerOnGameTime(), SCREENS, seed))
        student = Student(game, teacher_for(player), 1000 * seed)
        game.app.to_title()
        student.play_until(lambda: student.has_before_it("On to the cups"))
        rows: list[ResultRow] = [{"cup": "School", "seconds": student.seconds}]
        for cup in (CUPS[number - 1] for number in cups):
            rows += _cup(student, cup)
        game.app.show()
    return [row | {"player": player, "seed": seed} for row in rows]


def _cup(student: Student, cup: Cup) -> Iterator[ResultRow]:
    app = student.game.app
    if cup.events[0].track.spec.terrain.side_view and FLYING not in app.logbook.read().medals:
        begin_lesson(app, LESSONS[FLYING], app.to_title)
        student.play_until(lambda: student.has_before_it("On to the cups"))
    for event in cup.events:
        yield {"cup": cup.name, "event": event.track.name} | _event(student, event)


def _event(student: Student, event: Event) -> ResultRow:
    """From opening its map to reading the result of its first race."""
    game, began = student.game, (student.seconds, student.idle_s)
    (director := EventDirector(game.app, event, game.app.to_title)).go_on()
    student.play_until(lambda: director.report is not None)
    assert director.report
    arrival = director.report.exam
    student.play_until(lambda: isinstance(game.top, RaceScene))
    race: Race = cast(RaceScene, game.top).race
    watch, report, helped = RaceWatch(race), director.report, 0
    while not isinstance(game.top, Podium):
        student.step()
        helped += bool(watch.look() and (last := race.own.run.last) and max(last.control) == 1)
    student.read()
    row = {
        "seconds": student.seconds - began[0],
        "idle_s": student.idle_s - began[1],
        "arrival": arrival.failures_per_lap,
        "exam": report.exam.failures_per_lap,
        "taught_s": report.entry.spent_s,
        "stars": sorted(game.app.logbook.read().record(event.key).stars),
        "grid": report.grid_place,
        "helped_s": helped * TICK_S,
        "rivals_lap": fmean(x.race_time_s for x in report.rivals) / report.world.lap_s,
        "own_lap": (report.exam.mean_lap_s or 0) / report.world.lap_s,
        "hands_off": _hands_off(race, report),
    } | watch.row()
    return row | (_corners(student, director) if race.place > 1 else {})


def _hands_off(race: Race, report: ExamReport) -> float | None:
    """The failures per lap of a learner with a clean exam, in such a race without a co-driver."""
    if report.exam.failures:
        return None
    world, grid, own = report.world, [x.starter for x in race.racers], race.racers.index(race.own)
    traffic = len(race.vehicles) - len(grid)
    again = Race(world.track, world.vehicle, grid, race.own.run.state.seed, None, own, traffic)
    while not again.has_stopped(again.own):
        again.tick()
    return again.own.failures / again.laps


def _corners(student: Student, director: EventDirector) -> ResultRow:
    """What the player's best tries would gain in those corners, and what the learner does gain."""
    game, spent_s, best = student.game, 0.0, dict[Any, float]()

    def on_the_map() -> bool:
        return isinstance(game.top, EventMap) and not game.top.is_waiting

    if not director.losses():
        return {}
    game.choose("Make it faster")
    student.play_until(on_the_map)
    before = director.report
    assert before
    for corner in itertools.cycle([loss.corner for loss in director.losses()]):
        if spent_s >= CORNERS_S:
            break
        if corner.name.capitalize() not in game.screen():
            if not (
                named := [
                    x.corner
                    for x in director.losses()
                    if x.corner.name.capitalize() in game.screen()
                ]
            ):
                break
            corner = named[0]
        game.choose(corner.name.capitalize())
        scene = next(each for each in game.app.scenes if isinstance(each, CornerScene))
        student.play_until(on_the_map)
        spent_s += scene.course.collector.seconds
        own_s = best.get(corner, corner.seconds_of(before.lap))
        best[corner] = min([own_s, *filter(None, scene.watch.times_s)])
    after = director.report
    assert after
    was_s = sum(corner.seconds_of(before.lap) for corner in best)
    return {
        "could_s": was_s - sum(best.values()),
        "won_s": was_s - sum(corner.seconds_of(after.lap) for corner in best),
        "lap_won_s": (before.exam.mean_lap_s or 0) - (after.exam.mean_lap_s or 0),
        "exam_after": after.exam.failures_per_lap,
    }


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def tables(rows: list[ResultRow]) -> Iterator[str]:
    events = [row for row in rows if "event" in row]
    yield _line(
        "Player", "School, s", "Median event, s", "Idle", "Stars", "Could", "Won", "Lap won"
    )
    for player, own in grouped(rows, "player").items():
        school = fmean(row["seconds"] for row in own if "event" not in row)
        own = [row for row in own if "event" in row]
        yield _line(
            player, f"{school:.0f}", f"{median(column(own, 'seconds')):.0f}",
            f"{median(x['idle_s'] / x['seconds'] for x in own):.0%}",
            f"{fmean(len(x['stars']) for x in own):.1f}",
            *(f"{fmean(column(own, key) or [0]):.2f}" for key in ("could_s", "won_s", "lap_won_s")),
        )  # fmt: skip
    keys = (
        "arrival", "taught_s", "exam", "rivals_lap", "own_lap", "race_s", "grid", "place",
        "helped_s", "failures_per_lap", "hands_off", "bumps", "all_bumps", "changes_of_place",
        "overlap_m2",
    )  # fmt: skip
    yield _line("Cup", *keys)
    for cup, own in grouped(events, "cup").items():
        yield _line(cup, *(f"{fmean(column(own, key) or [0]):.2f}" for key in keys))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1500)
    parser.add_argument("--players", nargs="*", default=list(PLAYERS))
    parser.add_argument("--cups", type=int, nargs="*", help="default: the first, and one more")
    parser.add_argument("--keep", type=Path, help="a folder for the players' homes")
    asked, rows = parser.parse_args(), list[ResultRow]()
    with processes(None) as pool:
        cups = {x: asked.cups or [1, 2 + i % (len(CUPS) - 1)] for i, x in enumerate(asked.players)}
        jobs = [pool.submit(play, x, asked.seed, cups[x], asked.keep) for x in asked.players]
        for job in jobs:
            rows += job.result()
            print(*map(json.dumps, job.result()), sep="\n", file=sys.stderr, flush=True)
    print(*tables(rows), sep="\n")


if __name__ == "__main__":
    main()
