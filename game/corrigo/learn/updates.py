"""What each method makes of a round's data: the next policy."""

from corrigo.learn.matching import Adversary, Features, Moments, match
from corrigo.learn.pupil import Pupil
from corrigo.run.exam import Report
from corrigo.store.learner import Round
from corrigo.store.recording import Recording

SMILE_ALPHA = 0.1
EVERY_STATE = 3


def on_everything(pupil: Pupil, method: str, steps: int, report: Report) -> Round:
    return pupil.retrain(method, report)


def on_the_newest(pupil: Pupil, method: str, steps: int, report: Report) -> Round:
    return pupil.retrain(method, report, newest_only=True)


def into_the_mixture(pupil: Pupil, method: str, steps: int, report: Report) -> Round:
    """Policy n gets the weight a(1-a)^(n-1). Without the teacher, the weights are renormalised."""
    count = len(pupil.folder.read().rounds) + 1
    weights = [SMILE_ALPHA * (1 - SMILE_ALPHA) ** (n - 1) for n in range(1, count + 1)]
    mixture = tuple(weight / sum(weights) for weight in weights)
    return pupil.retrain(method, report, newest_only=True, mixture=mixture)


def to_match_moments(pupil: Pupil, method: str, steps: int, report: Report) -> Round:
    return _from_states(pupil, method, Moments(), steps, report)


def to_fool_an_adversary(pupil: Pupil, method: str, steps: int, report: Report) -> Round:
    return _from_states(pupil, method, Adversary(pupil.next_seed()), steps, report)


def _from_states(
    pupil: Pupil, method: str, features: Features, steps: int, report: Report
) -> Round:
    """Where the teacher drove and took nothing back, and nothing of what the teacher did."""
    visits = []
    for source in pupil.sources():
        kept, recording = source.labels.labelled(), Recording(source.recording.path)
        visits += [
            (recording.track, tick.state)
            for tick, is_kept in zip(recording.ticks(), kept, strict=False)
            if is_kept and min(tick.control) == 1
        ]
    start = pupil.latest_policy() if pupil.folder.read().rounds else None
    thinned, seed = visits[::EVERY_STATE], pupil.next_seed()
    return pupil.keep(method, match(pupil.design, start, thinned, features, steps, seed, report), 0)
