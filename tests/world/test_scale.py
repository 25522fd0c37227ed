"""Teachers, learners, rivals and exports follow the size of the vehicle."""

import json

import gymnasium
import onnx
import pytest

import corrigo
from corrigo.career.race import Race
from corrigo.career.rivals import rivals_on
from corrigo.errors import UserError
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.store.vehicles import vehicle_for
from corrigo.tracks.catalog import BUILT_IN, load_track
from corrigo.ui.draw.canvas import LAYOUT, Canvas
from corrigo.ui.draw.world.sprites import box_round
from corrigo.ui.draw.world.stage import Stage
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad
from tests.helpers import FIXTURES, moving, ring

TRACK, CAR = str(FIXTURES / "tracks" / "small.toml"), str(FIXTURES / "small_car.toml")


@pytest.fixture(scope="module")
def small():
    return World(load_track(TRACK), vehicle_for(CAR))


@pytest.mark.parametrize(
    ("teacher", "most"),
    [("expert", 0), ("keys", 0.5), ("tapper", 0.5), ("weaver", 0.5), ("leadfoot", 1.5)],
)
def test_the_scripted_teachers_drive_a_small_car(home, teacher, most):
    score = corrigo.examine(teacher, TRACK, laps=8, vehicle=CAR, home=home.root)
    assert score.failures_per_lap <= most


def test_a_small_car_is_taught_at_true_scale_and_its_recordings_replay(cli, home):
    cli("teach mini --rounds 2 --exam-laps 2", "--vehicle", CAR, "--track", TRACK)
    assert corrigo.examine("mini", laps=10, home=home.root).failures_per_lap <= 0.3
    assert named(home, "mini").tracks()[0].length < 80
    assert cli("replay", next(home.recordings.glob("*.jsonl"))).status == 0

    cli("export onnx mini --out", path := home.root / "mini.onnx")
    facts = {each.key: each.value for each in onnx.load(path).metadata_props}
    assert json.loads(facts["action_meaning"]) == vehicle_for(CAR).action_meaning()


@pytest.mark.parametrize("speed", [1, 3, 5])
@pytest.mark.parametrize("throttle", [-0.4, 0.6])
def test_a_car_s_formulas_give_its_steering_angle_and_acceleration(speed, throttle):
    world = World(ring(200, 40), car := vehicle_for(CAR))
    state = world.foresee(moving(world, 0, speed), [(0.0, throttle)] * 8)
    after = world.foresee(state, [(0.0, throttle)])
    given = {"steering": 0.5, "throttle": state.actuators[1], "forward_speed_mps": state.speed}
    angle, push = (
        eval(car.action_meaning()[x], given) for x in ("steering_angle_rad", "acceleration_mps2")
    )
    assert angle == pytest.approx(0.5 * car.lock_at(state.speed), rel=1e-4)
    assert push == pytest.approx((after.speed - state.speed) * 30, abs=0.1)


def test_a_quadcopter_s_formulas_give_its_tilt_and_climb():
    world = World(ring(200, 40, vehicle="quad"), Quad())
    state = world.foresee(world.at_rest(0, 0), [(0.5, 0.4)] * 40)
    after = world.foresee(state, [(0.5, 0.4)])
    given, meaning = {"steering": 0.5, "throttle": 0.4, "vy_mps": state.vy}, Quad().action_meaning()
    assert eval(meaning["wanted_tilt_rad"], given) == pytest.approx(state.angle, abs=0.01)
    climb = (after.vy - state.vy) * 30
    assert eval(meaning["upward_acceleration_mps2"], given) == pytest.approx(climb, abs=0.05)


def test_a_small_car_races_its_own_expert_at_several_efforts(small):
    race = Race(small.track, small.vehicle, rivals_on(small.track, small.vehicle), 0).finish()
    assert [racer.name for racer in race.order] == [f"expert {n}%" for n in (100, 90, 80, 70, 60)]
    assert {(x.run.world.vehicle, x.run.failures) for x in race.racers} == {(small.vehicle, 0)}


def test_a_small_car_is_drawn_about_as_large_as_the_standard_one(small, oval):
    def height(world):
        stage = Stage(world, world.at_rest(0, 0))
        stage.draw(Canvas(LAYOUT), stage._scenery.look.kerb)
        return box_round(stage.view, world.vehicle, stage.shown).height

    assert height(small) == pytest.approx(height(oval), rel=0.25)


def test_the_camera_s_span_follows_the_vehicle(small):
    assert config_for(small.vehicle, "camera64").sensor.span_m == pytest.approx(40 / 6, abs=0.01)
    assert config_for(Car(), "camera").sensor.span_m == 40


def test_a_vehicle_that_is_too_large_is_refused_on_every_path(cli, home, tmp_path):
    (path := tmp_path / "huge.toml").write_text('kind = "quad"\nlength_m = 100')
    why = "A quadcopter 100 m long is too large for cavern"
    for command in ("teach giant", "eval expert", "play", "track info cavern"):
        outcome = cli(command, "--vehicle", path)
        assert (outcome.status, why in outcome.err) == (2, True)
    assert not named(home, "giant").exists()
    for attempt in (
        lambda: corrigo.examine("expert", vehicle=str(path), home=home.root),
        lambda: gymnasium.make("corrigo/Quad-v0", vehicle=path),
        lambda: gymnasium.make_vec("corrigo/Quad-v0", 2, vehicle=path),
        lambda: Setup(named(home, "x"), config_for(Quad(length_m=100)), load_track("cavern")),
    ):
        with pytest.raises(UserError, match=why):
            attempt()


def test_the_standard_car_is_refused_on_a_small_track_and_fits_every_standard_one(small):
    assert "needs a width of 2.7 m" in Car().misfit(small.track)
    for track in (*map(load_track, BUILT_IN), ring(20, 3)):
        assert not any(VEHICLES[kind]().misfit(track) for kind in VEHICLES)
