import pygame

from corrigo.store.learners.garage import bin_learner
from corrigo.store.learners.roster import named
from corrigo.store.progress import progress_file
from corrigo.ui.app import App
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.screens import SCREENS
from scripts.player import key_event
from tests.ui.student import Student


def test_a_clumsy_player_wins_the_first_four_medals_in_ten_minutes(game, home):
    student = Student(game, seed=0, teacher="leadfoot")
    game.app.to_title()
    for label in ("Start", "Next lesson", "Next lesson", "Next lesson"):
        game.choose(label)
        student.take_lesson()
    assert sorted(progress_file(home).read().medals) == [1, 2, 3, 4]
    assert student.seconds < 600
    assert student.failures > 0
    assert any("covariate shift" in screen for screen in student.seen)
    pupil = named(home, "pupil").read()
    assert f"Your clone has {pupil.rounds[0].failures_per_lap:.2f} failures" in str(student.seen)
    assert pupil.best.failures_per_lap < pupil.rounds[0].failures_per_lap


def test_the_twins_get_the_same_time_and_the_quadcopter_earns_a_medal(game, home):
    named(home, "sample-cloned").copy_to(named(home, "pupil"))
    (home.root / "progress.json").write_text(
        '{"format":1,"learners":{"graduate":"pupil"},"last":5}'
    )
    student = Student(game, seed=0)
    game.app.to_title()
    game.choose("Continue")
    student.take_lesson()
    shown, labelled = (named(home, f"{x}-twin").read().rounds[-1] for x in ("shown", "labelled"))
    assert abs(shown.teacher_seconds - labelled.teacher_seconds) < 0.2
    assert f"{labelled.failures_per_lap:.2f} with DAgger" in game.screen()
    for label in ("Title screen", "Lessons", "7  The quadcopter"):
        game.choose(label)
    student.take_lesson()
    assert sorted(progress_file(home).read().medals) == [5, 7]


def test_a_lesson_goes_on_after_quitting_and_starts_over_without_its_learner(game, home):
    def come_back():
        game.send(pygame.Event(pygame.QUIT))
        game.settle()
        game.app = App(home, game.app.worker, SCREENS)
        game.app.to_title()
        game.choose("Continue")
        game.settle()
        game.wait(0.1)
        game.settle()
        game.wait(0.1)

    game.app.to_title()
    game.choose("Lessons")
    assert "needs lesson 2" in game.screen()
    game.choose("2  The clone drifts")
    game.send()
    game.play_laps(1)
    game.wait(0.1)
    come_back()
    assert game.live.mode == "watch"
    bin_learner(named(home, "pupil"))
    come_back()
    assert game.live.mode == "record"


def test_continue_returns_to_the_last_run_of_free_play(game):
    game.open("sample-corrected", "oval")
    game.choose("Watch")
    game.wait(0.2)
    game.app.to_title()
    game.choose("Continue")
    live = game.live
    assert (live.mode, live.store.name, live.track.name) == ("watch", "sample-corrected", "oval")


def test_a_lesson_stays_open_while_the_one_before_it_is_tried_again(game, home):
    named(home, "sample-cloned").copy_to(named(home, "pupil"))
    (home.root / "progress.json").write_text('{"format":1,"learners":{"graduate":"pupil"}}')
    game.app.to_title()
    for label in ("Lessons", "2  The clone drifts"):
        game.choose(label)
    game.app.to_title()
    game.choose("Lessons")
    assert "needs lesson 2" not in game.screen()


def test_a_key_held_over_the_finish_line_does_not_start_the_recording(game):
    game.app.to_title()
    game.choose("Start")
    game.send()
    game.send(key_event(pygame.K_UP))
    while not isinstance(game.top, Drive) or game.live.mode == "practise":
        game.send()
    game.wait(1)
    assert (game.live.run.ticks, "will copy this lap" in game.screen()) == (0, True)
