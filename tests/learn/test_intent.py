"""The aids that learn what a teacher meant, rather than what they pressed."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from corrigo.drivers.teachers import teacher_for
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.data import intent
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.gaps import gap_taken, without_steering_into_obstacles
from corrigo.learn.data.lateness import late_ticks
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.takeover import Takeover
from corrigo.run.control import teacher_drives
from corrigo.run.loop import Run, recorded
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import PLAIN, Recipe
from corrigo.store.learners.roster import named
from corrigo.store.lines import Failed
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.tracks.spec import Obstacle
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad
from tests.helpers import Steady, demonstration, moving, rewrite, ring

CONFIG = config_for(Car())


def lateness(*paths):
    trajectories = [Trajectory(path, CONFIG) for path in paths]
    return late_ticks([(each, each.labels.values()) for each in trajectories])


def with_late_keys(path, by_ticks, teacher):
    """The same driving, but each key is written down this much later."""

    def delay(lines):
        lines[0]["teacher"] = teacher
        ticks = [line for line in lines if line["type"] == "tick"]
        for line, keys in zip(ticks[by_ticks:], [x["teacher"] for x in ticks], strict=False):
            line["teacher"] = keys

    return rewrite(path, path.with_name(f"{teacher}.jsonl"), delay)


@pytest.mark.parametrize("seed", range(3))
def test_each_teachers_lateness_is_found_from_their_own_recordings(tmp_path, circuit, seed):
    path = demonstration(tmp_path, circuit, 40, seed=seed)
    usual, late, later = lateness(path, with_late_keys(path, 4, "a"), with_late_keys(path, 9, "b"))
    assert (late - usual, later - usual) == pytest.approx((4, 9), abs=1)


def test_expert_and_a_few_seconds_of_anyone_are_taken_to_be_on_time(tmp_path, circuit):
    brief = demonstration(tmp_path, circuit, 4, "fumbler")
    assert lateness(demonstration(tmp_path, circuit, 20, "expert"), brief) == [0, 0]


def test_steering_and_braking_move_earlier_but_speeding_up_does_not(tmp_path, oval):
    trajectory = Trajectory(demonstration(tmp_path, oval, 0.2, "expert"), CONFIG)
    labels = np.array([(0, 0), (0, 0), (1, -1), (1, -1), (0, 1), (0, 1)], float)
    moved = intent.braked_on_time(trajectory, intent.steered_on_time(trajectory, labels, 1), 1)
    assert moved.T.tolist() == [[0, 1, 1, 0, 0, 0], [0, -1, -1, -1, 1, 1]]


def crash(folder, steering, radius):
    """Flat out in a left bend, into its outer wall."""
    world = World(ring(radius, 10), Car())
    run = Run(world, moving(world, 0, 14), teacher_drives, teacher=Steady(steering, 1.0))
    with recorded(run, folder, run.header("record")) as path:
        while not run.tick():
            pass
    return path


def throttle_taught(path):
    recipe = Recipe(aids=replace(PLAIN, evidence=True))
    samples = Dataset([Trajectory(path, CONFIG)]).samples(recipe)
    return np.average(samples.labels[:, 1], weights=samples.weights)


def test_running_wide_at_full_lock_is_evidence_against_the_throttle(tmp_path):
    assert throttle_taught(crash(tmp_path, 1.0, 22)) == pytest.approx(0.3, abs=0.05)


def test_a_crash_with_steering_to_spare_says_nothing_of_the_throttle(tmp_path):
    assert throttle_taught(crash(tmp_path, 0.0, 150)) == 1


def test_no_aid_makes_a_row_of_a_tick_that_was_erased(tmp_path):
    path = crash(tmp_path, 1.0, 22)
    Timeline(path).erase(3, 1000)
    trajectory = Trajectory(path, CONFIG)
    assert len(intent.slower_before_failures(trajectory)[0]) <= 3
    later = intent.steered_on_time(trajectory, np.ones((trajectory.ticks, 2)).cumsum(0), 2)
    assert later[2:5, 0].tolist() == [5, 4, 5]


@pytest.mark.parametrize("side", [1, -1])
def test_a_head_on_pose_lies_between_a_boulder_and_the_gap_that_was_taken(side):
    world, rng = World(ring(200, 14, obstacles=(Obstacle(60, 1),)), Car()), np.random.default_rng(0)
    path = [moving(world, 40 + metres, 12, side * 3) for metres in range(30)]
    gap = gap_taken(world.track, path, 1.0)
    assert gap.offset == pytest.approx(side * 4)
    for _ in range(20):
        pose = gap.head_on(world.track, world.vehicle, path[0], rng)
        assert -0.01 < side * world.track.locate(pose.x, pose.y, 40)[1] < 2.5


@pytest.mark.parametrize(("vehicle", "name"), [(Car(), "wild:7"), (Quad(), "slalom")])
def test_of_two_opposite_labels_before_a_boulder_only_one_is_kept(tmp_path, vehicle, name):
    path = demonstration(tmp_path, World(load_track(name), vehicle), 40, "expert")
    trajectory = Trajectory(path, config_for(vehicle))
    label = np.full((trajectory.ticks, 2), 1 / math.pi)
    one, other = (np.isnan(without_steering_into_obstacles(trajectory, x)) for x in (label, -label))
    assert 10 < (one | other)[:, 0].sum() < trajectory.ticks * 0.9
    assert not (one & other).any()


@pytest.mark.usefixtures("hasty")
def test_a_correction_that_failed_is_followed_at_once_by_another_go_from_earlier(home):
    class Asleep:
        """It lets the learner crash, and drives well when it is handed the wheel."""

        name, device, label_delay_ms = "asleep", "script", 0.0

        def join(self, world, role, seed):
            return Steady() if role == "correct" else teacher_for("expert").join(world, role, seed)

    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    teaching = TeachingConfig(Takeover(), (load_track("wild:3"),), rounds=2, round_seconds=14)
    teach(LearnerTrainer(store), teaching, Asleep())
    clip, again = map(Recording, store.recording_paths()[1:3])
    crashed = next(line for line in clip.read_on() if isinstance(line, Failed))
    driven = [tick.state.progress for tick in again.ticks() if min(tick.control) == 1]
    assert driven[0] < crashed.state.progress < driven[-1]
    assert Trajectory(clip.path, CONFIG).labels.count == 0
    assert Trajectory(again.path, CONFIG).labels.count > 30
