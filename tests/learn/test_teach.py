import numpy as np
import pytest

from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording


@pytest.fixture
def cli(cli):
    """With short exams."""
    return lambda line: cli(
        line + " --exam-laps 1" * (line.startswith("teach") and "exam" not in line)
    )


def teachers_share(home, name):
    paths = LearnerStore(home, name).recording_paths()
    return [np.mean([tick.control[0] for tick in Recording(path).ticks()]) for path in paths]


@pytest.mark.slow
def test_dagger_mends_a_random_policy(cli):
    rounds = cli("teach x --start random --track glacier --exam-laps 0 --json").json["rounds"]
    assert [r["teacher_seconds"] for r in rounds] == [40, 80, 120, 160, 200]
    assert [r["labels"] for r in rounds] == [1200, 2400, 3600, 4800, 6000]
    first, last = (
        cli(f"eval x@{n} --track glacier --laps 5 --json").json["failures_per_lap"] for n in (1, 5)
    )
    assert last <= 0.2 < 1 <= first


def test_methods_share_round_one_and_differ_in_who_drives_afterwards(cli, home, hasty):
    for method in ("bc", "dagger", "takeover"):
        cli(f"teach {method} --method {method} --teacher keys --rounds 2 --round-seconds 12")
    names = ("bc", "dagger", "takeover")
    assert len({LearnerStore(home, name).read().rounds[0].sha256 for name in names}) == 1
    bc, dagger, takeover = (teachers_share(home, name) for name in names)
    assert (bc, dagger[0], set(dagger[1:])) == ([1, 1], 1, {0})
    assert 0 < takeover[1] < 1


def test_dagger_can_start_from_a_random_policy_and_follow_a_beta_schedule(cli, home, hasty):
    cli("teach r --start random --track oval --rounds 1 --round-seconds 10")
    cli("teach b --beta 1 --beta-decay 0 --track oval --rounds 3 --round-seconds 5")
    assert (teachers_share(home, "r"), teachers_share(home, "b")) == ([0], [1, 1, 0])


def test_teaching_in_two_goes_gives_the_same_weights_as_in_one(cli, home, hasty):
    for name, rounds in (("whole", 2), ("split", 1), ("split", 2)):
        cli(f"teach {name} --track oval --rounds {rounds} --round-seconds 6")
    whole, split = (LearnerStore(home, name).read().rounds for name in ("whole", "split"))
    assert whole == split


def test_several_tracks_share_a_rounds_teacher_time(cli, home, hasty):
    taught = cli("teach x --track oval --track random:1 --rounds 1 --round-seconds 5 --json")
    names = [Recording(path).track.name for path in LearnerStore(home, "x").recording_paths()]
    assert (names, taught.json["rounds"][0]["teacher_seconds"]) == (["oval", "random:1"], 5)


@pytest.mark.slow
def test_dagger_beats_cloning_with_the_real_trainer_on_the_first_four_seeds(cli):
    def failures(method, seed):
        name, options = f"{method}-{seed}", f"--track glacier --seed {seed} --json"
        cli(f"teach {name} --method {method} --plain --rounds 3 --exam-laps 0 {options}")
        return cli(f"eval {name} --laps 4 {options}").json["failures_per_lap"]

    cloning, dagger = (np.mean([failures(m, seed) for seed in range(4)]) for m in ("bc", "dagger"))
    assert dagger < cloning / 2
