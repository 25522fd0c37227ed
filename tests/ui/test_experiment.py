import csv
import itertools
import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import pygame
import pytest

import corrigo
from corrigo.lab.experiment.protocol import Protocol, find_protocol, read_protocol
from corrigo.lab.experiment.results import read_result
from corrigo.learn.executors import Background
from corrigo.store.learners.pack import read_members, zipped
from corrigo.ui.app import App
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.options.reaction import ReactionTest
from corrigo.ui.screens import SCREENS
from scripts.player import Player
from scripts.student import Student


@pytest.fixture
def window(game, monkeypatch):
    """What opens a window opens it in the test's hands. `window.play` is what then happens."""

    def launch(home, begin, seed=None, trains=True):
        game.app = App(home, game.app.executor if trains else Background(trains), SCREENS, 0)
        begin(game.app)
        game.play()
        game.app.show()
        game.settle()
        if not trains:
            game.app.executor.close()

    monkeypatch.setattr("corrigo.ui.launch.launch", launch)
    return game


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_orders_are_counterbalanced(count):
    protocol = Protocol(
        name="x", track="oval", conditions=("bc", "takeover", "dagger", "drill")[:count]
    )
    orders = [protocol.order_for(number) for number in range(1, 2 * count + 1)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    after = Counter(pair for order in orders for pair in itertools.pairwise(order))
    assert (list(places.values()), list(after.values())) == (
        [2] * count**2,
        [2] * (count**2 - count),
    )


@pytest.mark.slow
def test_the_shipped_protocol_survives_a_crash_and_gives_paired_comparisons(
    window, cli, home, tmp_path
):
    text = find_protocol(tmp_path.joinpath("three-ways").relative_to(tmp_path)).read_text()
    for key, seconds in (("practice", 2), ("demonstration", 25), ("condition", 5)):
        text = re.sub(rf"{key}_seconds = \d+", f"{key}_seconds = {seconds}", text)
    (file := tmp_path / "short.toml").write_text(text.replace("wild:7", "career:detour"))
    assert read_protocol(file).conditions == ("bc", "takeover", "dagger")
    game, student = window, Student(window, "keys")

    def is_halfway():
        if isinstance(test := game.top, ReactionTest):
            while game.app.on_top(test):
                if side := test.shown:
                    game.wait(0.3)
                    game.press(pygame.K_LEFT if side == "left" else pygame.K_RIGHT)
                game.send()
        return (
            isinstance(game.top, Drive)
            and game.course.mode == "correct"
            and game.course.collector.seconds > 2
        )

    def until_the_crash():
        student.play_until(is_halfway)
        game.press(pygame.K_RETURN, pygame.K_l, pygame.K_r, pygame.K_ESCAPE)
        assert [row.label for row in game.top.choices._rows()] == ["Resume", "Leave"]
        assert not game.app.settings.whole_laps

    game.play = until_the_crash
    assert "has not finished" in cli("experiment --participant 2", file).err
    game.play = lambda: student.play_until(lambda: student.has_before_it("Close"))
    path = cli("experiment --participant 2 --json", file).json["path"]
    assert sum("Welcome" in screen for screen in student.seen) == 1

    facts, packs = read_result(result := tmp_path / path)
    assert facts.reaction_ms == pytest.approx(315, abs=25)
    for data in packs.values():
        (opened := tmp_path / "one.zip").write_bytes(data)
        with zipfile.ZipFile(opened) as archive:
            everything = "".join(f"{i.filename} {i.date_time}" for i in archive.infolist())
            everything += archive.read("learner.json").decode()
        assert not re.search(r"20\d{6}-|\(20\d\d", everything)
        assert str(tmp_path) not in everything

    other = Path(cli("experiment --participant 1 --teacher tapper --json", file).json["path"])
    # A simulated player is never pooled with a person, so this one's file is passed off as one's.
    members = read_members(other, bool, 10**8)
    members["participant.json"] = members["participant.json"].replace(b'"tapper"', b'"person"')
    other.write_bytes(zipped(members.items()))
    marked = cli("mark --laps 2 --jobs 1 --json --out", tmp_path / "m", result.parent).json
    conditions = [
        f for f in home.root.glob("experiments/**/learner.json") if "demo" not in f.parent.name
    ]
    spent = [json.loads(file.read_text())["rounds"][-1]["teacher_seconds"] for file in conditions]
    assert spent == pytest.approx([30] * 6, abs=0.11)
    for row in marked["entries"]:
        own = f"experiments/*/participant-{row['participant']}/policies/{row['condition']}"
        rounds = json.loads(next(home.root.glob(f"{own}/learner.json")).read_text())["rounds"]
        assert row["teacher_seconds"] == rounds[row["round"] - 1]["teacher_seconds"]
    times = {
        (row["participant"], row["condition"]): row["race_time_s"] for row in marked["entries"]
    }
    first = marked["comparisons"][0]
    assert (first["condition"], first["minus"], first["participants"]) == ("dagger", "bc", 2)
    assert first["difference"] == pytest.approx(
        sum(times[n, "dagger"] - times[n, "bc"] for n in (1, 2)) / 2
    )
    assert first["ci95"][0] < first["difference"] < first["ci95"][1]

    cli("export csv --out", sheet := tmp_path / "ticks.csv", result)
    row = next(r for r in csv.DictReader(sheet.read_text().splitlines()) if r["mode"] == "dagger")
    assert (row["teacher"], row["track"], row["round"], row["policy_round"]) == (
        "person",
        "Detour",
        "2",
        "1",
    )
    assert row["tags"] == "experiment=three-ways;participant=2;condition=dagger"


@pytest.mark.slow
def test_a_person_corrects_a_function_in_the_window_and_gets_the_arrays(window, home):
    def play():
        window.send()
        window.choose("Go")
        player = Player(window.course, 0)
        while window.app.scenes:
            window.send(*player.events())

    window.play = play
    arrays = corrigo.collect(
        lambda _: (0.2, 1), "oval", method="takeover", seconds=5, home=home.root
    )
    assert len(arrays.labels) == 150
    assert 0 < arrays.control[:, 0].mean() < 1
    assert [*arrays.paths] == home.recording_paths()
    assert not home.policies.exists()
