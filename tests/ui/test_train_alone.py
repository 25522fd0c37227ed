from functools import partial

import pygame
import pytest

from corrigo.learn.methods.finetune import Finetune
from corrigo.store.learners.roster import named
from corrigo.ui.scenes.workshop import Workshop


@pytest.mark.slow
def test_a_learner_trains_alone_on_screen_and_the_round_says_so(game, home, monkeypatch):
    monkeypatch.setattr("corrigo.ui.scenes.train_alone.Finetune", partial(Finetune, 50_000))
    game.open("sample-cloned")
    game.choose("Train alone")
    while not game.top.checkpoints:
        game.send()
    game.wait(1)
    assert "wins nothing in a cup" in game.screen()
    game.settle()
    assert "Round 2, trained alone" in game.screen()
    assert [each.done for each in game.top.checkpoints] == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert [x.method for x in named(home, "my-sample-cloned").read().rounds] == ["bc", "finetune"]
    game.choose("Menu")
    assert "* trained alone" in game.screen()


def test_stopping_it_leaves_the_learner_as_it_was(game, home):
    game.open("sample-cloned")
    game.choose("Train alone")
    while not game.top.checkpoints:
        game.send()
    game.press(pygame.K_ESCAPE)
    game.settle()
    assert isinstance(game.top, Workshop)
    assert len(named(home, "my-sample-cloned").read().rounds) == 1
