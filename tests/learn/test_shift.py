from corrigo.drivers.policy import load_policy
from corrigo.learn.analysis.covariate_shift import survey
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import alone, silent
from corrigo.run.replay import Playback
from corrigo.store.home import SHIPPED
from corrigo.store.learners.roster import find_round, stores
from corrigo.store.recording import Recording
from tests.helpers import advance


def test_a_clone_fails_outside_its_data_and_fails_again_from_the_lead_up(circuit):
    clone = load_policy(*find_round(SHIPPED, "sample-cloned"))
    trainer = LearnerTrainer(find_round(SHIPPED, "sample-cloned")[0])
    shift = survey(trainer, [circuit.track], None, silent)
    assert (
        0 < shift.outside_share < 0.5 < sum(m.outside for m in shift.failures) / len(shift.failures)
    )
    assert all(m.kind in advance(alone(clone, circuit, m.before), 181) for m in shift.failures)


def test_a_timeline_shows_at_every_moment_what_the_referee_had_counted():
    for path in {p for f in stores(SHIPPED) if f.is_shipped() for p in f.recording_paths()}:
        timeline = Timeline(path)
        playback, last = Playback(Recording(path), timeline.ticks[0]), len(timeline.ticks) - 1
        for at in range(0, last - 50, 50):
            referee = playback.run.referee
            for shown, judged in zip(
                timeline.laps(at), [*referee.finished, referee.lap], strict=True
            ):
                assert (shown.ticks, shown.counts["crash"]) == (
                    judged.ticks,
                    judged.counts["crash"],
                )
            for line in timeline.lines(at, at + 50):
                playback.feed(line)
