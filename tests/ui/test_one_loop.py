"""The window and `teach` run one session, and the window never waits for the trainer."""

import multiprocessing
import os
import signal
import socket
import sys
from contextlib import closing

import numpy as np
import pygame
import pytest

import corrigo
from corrigo.api.window import guest_setup
from corrigo.bench.driving import write_long_track
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.data.labels import read_labels
from corrigo.learn.executors import Background
from corrigo.learn.modes import play_modes
from corrigo.learn.setup import Setup
from corrigo.names import METHODS
from corrigo.store.learners.roster import named
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.screens import SCREENS
from corrigo.world.physics import Controller, World
from corrigo.world.vehicles.car import Car
from scripts.player import Player
from tests.helpers import slow_but
from tests.toys.least_squares import LeastSquares

ROUND_S = 9


class Script:
    """Its keys depend on the state and the cues alone, so they are the same wherever it sits."""

    def __init__(self, track, role, seed):
        self.role, self.expert = role, Controller(track.world, 0.8)

    def press(self, state, cues):
        if self.role == "correct" and not cues.warned and state.clock % 90 < 60:
            return 0, 0
        return np.round(np.array(self.expert.act(state)) + (state.clock % 3 - 1) / 3).clip(-1, 1)


def play_a_round(game, store, mode):
    """Each round is a launch of its own, with a seed of its own for whatever is not learnt."""
    game.app = App(game.app.home, game.app.executor, SCREENS)
    game.app.change_settings(beta=0.5)
    game.app.play(Setup(store, store.read().config, load_track("wild:1")), mode)
    game.settle()
    player = Player(game.course, 0, teacher_for(Script))
    while game.course.collector.seconds < ROUND_S - 1e-6:
        game.send(*player.events())
    game.app.show()
    game.settle()


@pytest.mark.parametrize(
    "mode",
    slow_but([x for x, (_, method) in play_modes().items() if method.labels], "record", "correct"),
)
def test_the_same_keys_give_the_same_labels_and_weights_in_the_window_and_in_teach(
    whole_game, cli, home, mode
):
    method, stores = play_modes()[mode][1].name, [named(home, "window"), named(home, "headless")]
    for store in stores:
        named(home, "sample-cloned").copy_to(store)
    # A second round comes after a restart. For DAgger it also shows that beta decays alike.
    rounds = 3 if method in ("dagger", "takeover") else 2
    for _ in range(rounds - 1):
        play_a_round(whole_game, stores[0], mode)
    options = f"--method {method} --rounds {rounds} --round-seconds {ROUND_S}"
    options += " --track wild:1 --starts fixed --exam-laps 0" + " --beta 0.5" * (method == "dagger")
    assert cli(f"teach headless --teacher tests.ui.test_one_loop:Script {options}").status == 0

    window, headless = (
        np.vstack([read_labels(Recording(path)).values() for path in store.recording_paths()[1:]])
        for store in stores
    )
    assert np.array_equal(window, headless, equal_nan=True)
    assert (~np.isnan(window)).sum() > 30
    window, headless = ([(r.method, r.sha256) for r in store.read().rounds] for store in stores)
    assert window == headless
    assert len(window) == rounds


def test_a_toy_method_is_in_the_menu_and_teaches_in_the_window(game, monkeypatch):
    monkeypatch.setitem(METHODS.entries, "relay", "tests.toys.relay:Relay")
    game.open("sample-cloned")
    assert "it starts, you drive on" in game.screen()
    game.choose("Relay")
    game.wait(1.5)
    assert "THE LEARNER IS DRIVING" in game.screen()
    game.press(*[pygame.K_UP] * 30)
    assert "YOU ARE DRIVING" in game.screen()
    store = game.course.store
    game.app.show()
    game.settle()
    assert [round_.method for round_ in store.read().rounds] == ["bc", "relay"]


@pytest.mark.skipif(sys.platform == "win32", reason="it shrinks the buffers of a socket pair")
def test_the_window_goes_on_drawing_while_jobs_flood_a_small_pipe(game, home, monkeypatch):
    def small_pipe(self, duplex=True):
        ends = multiprocessing.connection.Pipe()
        for end in ends:
            with socket.socket(fileno=os.dup(end.fileno())) as each:
                # Linux doubles what is asked for.
                each.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2048)
        return ends

    monkeypatch.setattr(multiprocessing.context.BaseContext, "Pipe", small_pipe)
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    setup = Setup(store, store.read().config, load_track(str(write_long_track(home))))
    with closing(Background()) as executor:
        game.app, shared = App(home, executor, SCREENS, seed=0), game.app
        # While the trainer is stopped it reads nothing, so any send by the window would hang.
        os.kill(executor._process.pid, signal.SIGSTOP)
        for mode in ["ask", "drill", "watch"] * 4:
            game.app.play(setup, mode)
            game.press(pygame.K_r, *[pygame.K_o] * 5)
            assert "Lap 1" in game.screen()
            assert 0 < len(executor.jobs) <= 5
        os.kill(executor._process.pid, signal.SIGCONT)
        game.settle()
        assert "Where it drove, off your line" in game.screen()
        game.app.show()
    game.app = shared


def test_a_users_method_fits_what_is_taught_in_the_window(game, home):
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    setup = Setup(store, store.read().config, load_track("oval"), own_method=LeastSquares)
    game.app.play(setup, "record")
    game.press(*[pygame.K_UP] * 40)
    game.app.play(setup, "dagger")
    game.settle()
    assert (type(game.course.method), game.course.round) == (LeastSquares, 2)
    assert [round_.method for round_ in store.read().rounds] == ["bc", "LeastSquares"]


def test_a_guest_is_corrected_at_its_troubles_without_a_trainer(game, home):
    policy, world = corrigo.load_policy("sample-cloned"), World(load_track("wild:1"), Car())
    with closing(Background(trains=False)) as executor:
        game.app, shared = App(home, executor, SCREENS), game.app
        game.app.play(guest_setup(home, "theirs", policy.config, world, policy), "correct")
        game.settle()
        game.wait(4)
        assert "Trouble 1 of" in game.screen()
        game.app.show()
    game.app = shared
    assert (len(home.recording_paths()), home.policies.exists()) == (1, False)
