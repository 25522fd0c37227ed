import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from corrigo.cli.app import main
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.data.labels import read_labels
from corrigo.run.exam import exam_laps
from corrigo.store.home import SHIPPED
from corrigo.store.learners.roster import named
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording
from tests.helpers import MAIN, SAMPLE, bare_environment, rewrite

SCORE = {
    "laps",
    "crashes",
    "falls",
    "stalls",
    "failures_per_lap",
    "mean_lap_s",
    "best_lap_s",
    "race_time_s",
}


def test_record_train_eval_replay_and_list_agree(cli):
    lap = cli("record --teacher keys --track oval --laps 1 --json").json
    trained = cli("train pat --json", lap["path"]).json
    exam = cli("eval pat --track oval --laps 5 --json").json
    replay = cli("replay --learner pat --json", lap["path"]).json
    listed = cli("list --json").json

    assert all(set(facts) >= SCORE for facts in (lap, exam, replay, replay["closed_loop"]))
    assert lap["ticks"] == replay["ticks"] == listed["recordings"][0]["ticks"]
    assert trained["labels"] == replay["labels"] == listed["recordings"][0]["labels"]
    assert (exam["laps"], exam["failures_per_lap"], exam["ci95"][0]) == (5, 0, 0)
    assert exam["sim_seconds"] == pytest.approx(5 * exam["mean_lap_s"])
    assert replay["matches"]
    assert 0 < replay["action_error"] < 0.5
    assert 0 < trained["validation_loss"] < 1.1
    assert [(row["name"], row["rounds"]) for row in listed["learners"]] == [("pat", 1)]


def test_the_same_seed_records_the_same_file(cli):
    a, b, c = (
        Path(
            cli(f"record --teacher keys --track oval --seed {seed} --json").json["path"]
        ).read_bytes()
        for seed in (3, 3, 4)
    )
    assert a == b != c


def test_the_shipped_clone_fails_and_the_corrected_learner_does_not(cli):
    assert cli("eval sample-cloned --laps 10 --max-failures-per-lap 0.4").status == 1
    assert cli("eval sample-corrected --laps 20 --max-failures-per-lap 0.1").status == 0


def test_the_shipped_quadcopter_flies_its_cave(cli):
    assert cli("eval sample-quad --track chimney --laps 10 --max-failures-per-lap 0.1").status == 0


def test_a_random_track_is_a_cave_for_a_quadcopter(cli):
    lap = cli("record --vehicle quad --track random:3 --json").json
    assert (Recording(Path(lap["path"])).track.spec.vehicle, lap["failures_per_lap"]) == ("quad", 0)
    assert cli("eval sample-quad --track random:3 --laps 1 --json").json["sim_seconds"] < 90


def test_steering_only_holds_the_speed_and_labels_only_the_steering(cli):
    path = Path(cli("record --teacher keys --track oval --steering-only --json").json["path"])
    assert [t.state.speed for t in Recording(path).ticks()][150:] == pytest.approx(
        [8.9] * (len(list(Recording(path).ticks())) - 150), abs=0.4
    )
    assert np.isnan(read_labels(Recording(path)).values()).mean(axis=0).tolist() == [0, 1]
    assert cli("replay", path).status == 0


def test_a_device_that_is_not_there_is_refused_and_auto_falls_back(cli, monkeypatch):
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda check_available: None)
    assert "no cuda device" in cli("train x sample.jsonl --device cuda").err
    assert cli("train x sample.jsonl --device auto --json").json["round"] == 1


def test_replay_exits_1_on_a_mismatch(cli, tmp_path):
    path = rewrite(SAMPLE, tmp_path / "x.jsonl", lambda lines: lines[51].update(action=[0.4, -1]))
    outcome = cli("replay --json", path)
    assert (outcome.status, outcome.json["first_mismatch"]) == (1, 50)


def test_training_again_adds_a_round_and_leaves_the_shipped_learner_alone(cli, home):
    before = LearnerStore(SHIPPED, "sample-cloned").file.read_bytes()
    lap = cli("record --track oval --json").json
    trained = cli("train sample-cloned --json", lap["path"]).json
    assert (trained["name"], trained["round"]) == ("my-sample-cloned", 2)
    assert LearnerStore(SHIPPED, "sample-cloned").file.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval nobody", "no learner called 'nobody'. Choose from: sample-cloned"),
        ("eval sample-cloned@9", "no round '9'"),
        ("eval expert --track monza", "no track called 'monza'"),
        ("eval expert --laps 0", "--laps"),
        ("teach x --method magic", "bc, drill, takeover, dagger"),
        ("teach x --round-seconds nan", "--round-seconds"),
        ("teach x --method bc --beta 0.5", "dagger or interactive-bc only"),
        ("teach ../x", "cannot be a learner's name"),
        ("teach sample-corrected --rounds 2", "has reached round"),
        ("train sample-cloned sample.jsonl --model linear", "was made with --model mlp"),
        ("eval sample-quad --track oval", "oval is for the car, but 'sample-quad' learns the quad"),
        ("eval sample-cloned --vehicle quad", "'sample-cloned' learns the car"),
        ("replay sample.jsonl --learner sample-quad", "sample.jsonl is for the car"),
        ("train x sample.jsonl sample-quad-1.jsonl", "sample-quad-1.jsonl is for the quadcopter"),
        ("teach x --track oval --track cavern", "oval is for the car and cavern for the quad"),
        ("teach x --exam-track cavern", "cavern is for the quadcopter"),
        ("teach x --track cavern --steering-only", "--steering-only is for the car"),
        ("teach x --sensor rays --model cnn", "needs the sensor camera"),
        ("train x missing.jsonl", "no such recording"),
        ("play --mode watch --learner nobody", "no learner called 'nobody'"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2_and_leaves_no_file(cli, home, line, cause):
    outcome = cli(line)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert not home.root.exists()


@pytest.mark.parametrize("command", ["replay", "train x"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x80PK\x00", "damaged"),
        (b'{"format": 99}\n', "newer"),
        (b"[1]", "damaged"),
    ],
)
def test_a_bad_recording_is_named_with_the_cause(cli, tmp_path, command, content, cause):
    (tmp_path / "bad.jsonl").write_bytes(content)
    outcome = cli(command, tmp_path / "bad.jsonl")
    assert outcome.status == 2
    assert "bad.jsonl" in outcome.err
    assert cause in outcome.err


def test_a_recording_without_labels_cannot_be_trained_on(cli, tmp_path):
    def hands_off(lines):
        for line in lines[1:]:
            line.update(control=[0, 0])

    outcome = cli("train x", rewrite(SAMPLE, tmp_path / "idle.jsonl", hands_off))
    assert outcome.status == 2
    assert "idle.jsonl: the recording has no labels" in outcome.err


def test_a_bad_file_hides_no_other_from_list(cli, home):
    cli("record --track oval")
    (home.recordings / "[bold]bad.jsonl").write_text("junk")
    outcome = cli("list --json")
    assert (outcome.status, len(outcome.json["recordings"])) == (0, 1)
    assert "[bold]bad.jsonl" in outcome.err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_play_without_a_display_says_so(home):
    command = [sys.executable, MAIN, "--home", str(home.root)]
    done = subprocess.run(
        command, env=bare_environment(), capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2
    assert "no display" in done.stderr


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("cli.app", "scipy"),
        ("ui.launch", "torch"),
        ("ui.launch", "scipy.stats"),
        ("run.exam", "torch"),
        ("learn.rounds", "pygame"),
    ],
)
def test_nothing_heavy_is_loaded_before_it_is_needed(module, absent):
    script = f"import sys, corrigo.{module}; sys.exit('{absent}' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=Path(MAIN).parent / "game").returncode
        == 0
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval expert --max-failures-per-lap nan", "Invalid value"),
        ("eval sample-cloned --sensor camera", "was made with --sensor rays"),
        ("pack sample-corrected@3", "cannot be a learner's name"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(cli, line, cause):
    outcome = cli(line)
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_a_learner_is_examined_on_its_own_tracks_and_the_result_names_them(cli, hasty):
    teach = "teach a --method bc --round-seconds 20 --exam-laps 2 --json"
    cli(f"{teach} --track oval --rounds 1")
    cli(f"{teach} --rounds 2")
    found = cli("eval a --laps 1 --json").json
    assert ([each["name"] for each in found["tracks"]], found["standard_vehicle"]) == (
        ["oval"],
        True,
    )
    assert f"a@{found['round']} on oval" in cli("eval a --laps 1").out


def test_when_the_exam_grows_the_best_round_takes_it_too_and_no_other_is_ranked(cli, home, hasty):
    teach = "teach a --method bc --round-seconds 10 --json"
    best = cli(f"{teach} --track oval --rounds 2 --exam-laps 1").json["best_round"]
    cli(f"{teach} --track random:1 --rounds 3 --exam-laps 0")
    grown = cli(f"{teach} --track random:1 --rounds 4 --exam-laps 2").json
    assert [row["round"] for row in grown["rounds"] if row["same_exam"]] == [best, 3, 4]
    exam = LearnerStore(home, "a").read().rounds[best - 1].exam
    assert (exam.tracks, len(exam.by_track)) == (("oval", "random:1"), 2)


def test_no_two_laps_of_an_exam_are_the_same_even_without_wind(oval):
    assert oval.track.spec.gust_mps == 0
    starts, laps = [(oval, oval.at_rest(0, seed)) for seed in range(3)], []
    for each in exam_laps(teacher_for("expert"), starts, keeps_paths=True).finish().stretches():
        progress, offsets = np.transpose(
            [oval.track.locate(s.x, s.y, s.progress) for s in each.states]
        )
        laps.append(np.interp(np.linspace(0, oval.track.length, 100), progress, offsets))
    assert np.abs(np.diff(laps, axis=0)).mean(axis=1).min() > 0.02


@pytest.mark.parametrize(
    ("body", "told"),
    [("sys.exit(0)", "SystemExit"), ("1 / 0", "line 3: ZeroDivisionError"), ("return 'ab'", "two")],
)
def test_a_driver_cannot_pass_by_breaking(cli, tmp_path, monkeypatch, body, told):
    (tmp_path / f"{tmp_path.name}.py").write_text(f"import sys\ndef drive(seen):\n    {body}")
    monkeypatch.chdir(tmp_path)
    outcome = cli(f"eval {tmp_path.name}:drive --max-failures-per-lap 0")
    assert (outcome.status, told in outcome.err, "Traceback" in outcome.err) == (2, True, False)


def test_what_a_driver_prints_stays_out_of_the_json(cli, tmp_path, monkeypatch):
    (tmp_path / "chatty.py").write_text(
        "print('hi')\ndef drive(seen):\n    print(1)\n    return 0, 1"
    )
    monkeypatch.chdir(tmp_path)
    outcome = cli("eval chatty:drive --laps 1 --track oval --json")
    assert (outcome.json["laps"] > 0, "hi" in outcome.err) == (True, True)


def test_the_version_is_told_and_the_home_may_come_before_the_command(tmp_path, capsys):
    for args, printed in (
        (["--version"], "Corrigo 0."),
        (["--home", str(tmp_path), "list"], "Home:"),
    ):
        with pytest.raises(SystemExit) as end:
            main(args)
        assert (end.value.code, capsys.readouterr().out.startswith(printed)) == (0, True)


def test_a_learner_whose_car_was_changed_is_said_to_be_not_standard(cli, home):
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    store.file.write_text(store.file.read_text().replace('"grip": 1.3', '"grip": 2'))
    assert "not the standard one" in cli("eval x --laps 1").out
