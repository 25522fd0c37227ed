import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corrigo.drivers.driver import Input
from corrigo.learn.data.labels import Labels
from corrigo.run.control import Intervention, policy_drives, teacher_drives
from corrigo.store.lines import Erased, Failed, Paced, Tick
from corrigo.store.recording import Recording
from corrigo.tracks.polyline import spans_of
from tests.helpers import SAMPLE

HEADER, STATE = Recording(SAMPLE).header, next(Recording(SAMPLE).ticks()).state
KEYS = {"L": (1, 0), "R": (-1, 0), "U": (0, 1), ".": (0, 0), "_": (0, 0)}


def label(mode, typed, reaction_ms=0, plain=False):
    """A letter a tick: L, R and U are keys, _ is Space, a dot is nothing. X is a crash.

    S is a change to half speed.
    """
    rule = {"record": teacher_drives, "correct": Intervention(), "dagger": policy_drives}.get(
        mode, teacher_drives
    )
    labels = Labels(replace(HEADER, mode=mode, reaction_ms=reaction_ms, plain=plain))
    for letter in typed:
        if letter == "X":
            labels.add(Failed("crash", STATE))
        elif letter == "S":
            labels.add(Paced(0.5))
        else:
            given = Input(KEYS[letter], letter == "_")
            action = given.action if mode == "record" else (0.1, 0.5)
            labels.add(Tick(STATE, action, rule(given), None, given.action, given.hold))
    return labels


def axis(labels, index):
    return "".join("?" if np.isnan(v) else "-0+"[int(v) + 1] for v in labels.values()[:, index])


def test_a_demonstration_is_labelled_from_the_first_press():
    labels = label("record", "...UL.R")
    assert (axis(labels, 0), axis(labels, 1), labels.count) == ("???0+0-", "???+000", 4)


def test_a_correction_labels_only_its_axis_and_the_gaps_between_its_taps():
    labels = label("correct", "..LL...L....")
    assert (axis(labels, 0), axis(labels, 1)) == ("??++000+????", "?" * 12)


def test_holding_teaches_straight_on_and_coast():
    labels = label("correct", ".___..")
    assert axis(labels, 0) == axis(labels, 1) == "?000??"


def test_the_second_before_the_teachers_own_crash_is_not_learnt():
    assert axis(label("record", "L" * 40 + "X..U"), 0) == "+" * 10 + "?" * 32 + "0"


def test_a_correction_that_failed_is_not_learnt_but_one_before_it_is():
    typed = "LL" + "." * 90 + "R" * 8 + "X" + "LLL"
    assert axis(label("correct", typed), 0) == "++" + "?" * 98 + "+++"


def test_the_textbook_learns_a_correction_that_came_too_late():
    assert label("correct", "..." + "L" * 8 + "X", plain=True).count == 8


def test_labels_given_while_watching_move_earlier_but_never_across_a_respawn():
    assert axis(label("dagger", "____LL__X___R", reaction_ms=100), 0) == "0++00???-???"


def test_while_watching_short_gaps_are_zero_and_a_long_silence_is_nothing():
    labels = label("dagger", "L" + "." * 88 + "L" + "." * 91 + "R")
    assert axis(labels, 0) == "+" + "0" * 88 + "+" + "?" * 91 + "-"
    assert set(axis(labels, 1)) == {"?"}


def test_in_slow_motion_the_reaction_time_is_fewer_ticks_and_the_ticks_cost_more():
    labels = label("dagger", "S......L", reaction_ms=200)
    assert (axis(labels, 0), labels.seconds) == ("???+???", pytest.approx(7 / 15))


def test_a_drill_that_the_teacher_crashes_teaches_nothing():
    assert (label("drill", "L" * 80).count, label("drill", "L" * 80 + "X").count) == (80, 0)


@given(st.sampled_from(["record", "correct", "dagger"]), st.text("LRU._X", max_size=120))
def test_the_count_is_the_ticks_with_a_label(mode, typed):
    labels = label(mode, typed, 100)
    assert labels.count == (~np.isnan(labels.values())).any(axis=1).sum()


def test_the_learners_driving_is_approved_only_well_away_from_trouble():
    labels = label("correct", "." * 200 + "L" + "." * 299 + "X" + "." * 300)
    labels.add(Erased(650, 660))
    approved = spans_of(labels.approved()).tolist()
    assert approved == [[0, 110], [230, 410], [515, 560], [675, 710]]
    assert not (labels.approved() & labels.labelled()).any()


@pytest.mark.parametrize("mode", ["record", "dagger", "drill", "ask"])
def test_only_correct_approves(mode):
    assert not label(mode, "." * 200).approved().any()
