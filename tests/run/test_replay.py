import pytest

from corrigo.run.control import Intervention
from corrigo.run.loop import Run, recorded
from corrigo.run.replay import check
from corrigo.store.recording import Recording
from corrigo.world.referee import score
from tests.helpers import SAMPLE, Steady, advance, rewrite


def test_the_shipped_recording_replays():
    found = check(Recording(SAMPLE))
    assert (found.matches, found.first_mismatch) == (True, None)
    assert found.max_error_m < 1e-4
    assert found.score.laps == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("tick", "axis"), [(0, 0), (417, 0), (600, 1), (-1, 1)])
def test_a_changed_action_is_caught_at_its_tick(tmp_path, tick, axis):
    def nudge(lines):
        action = [line for line in lines if line["type"] == "tick"][tick]["action"]
        action[axis] += 0.05 if action[axis] < 0.5 else -0.05

    found = check(Recording(rewrite(SAMPLE, tmp_path / "changed.jsonl", nudge)))
    assert (found.matches, found.first_mismatch) == (False, tick % found.ticks)


def test_a_missing_tick_is_caught(tmp_path):
    path = rewrite(SAMPLE, tmp_path / "short.jsonl", lambda lines: lines.pop(101))
    assert check(Recording(path)).first_mismatch == 99


def test_crashes_stalls_takeovers_and_put_backs_replay_to_the_same_score(tmp_path, circuit):
    person, policy = Steady(), Steady(0.2, 1)
    start = circuit.at_rest(0, 5)
    run = Run(circuit, start, Intervention(), policy=policy, teacher=person, teacher_name="person")
    with recorded(run, tmp_path, run.header("correct")) as path:
        advance(run, 200)
        policy.action, person.action = (0, 0), (-1, 0)
        advance(run, 150)
        run.put_back()
        person.action = (0, 0)
        advance(run, 150)
    found = check(Recording(path))
    assert found.matches
    assert found.score == score([run.referee])
    assert min(found.score.crashes, found.score.stalls) > 0


def test_under_another_physics_version_it_is_scored_but_not_checked(tmp_path):
    path = rewrite(SAMPLE, tmp_path / "old.jsonl", lambda lines: lines[0].update(physics=0))
    found, original = check(Recording(path)), check(Recording(SAMPLE))
    assert (found.matches, found.ticks) == (None, original.ticks)
    assert found.score.mean_lap_s == pytest.approx(original.score.mean_lap_s)
