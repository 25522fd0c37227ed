"""What the background trainer does with a job."""

from collections.abc import Iterator

from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.learn.background import Job, News
from corrigo.learn.committee import convene
from corrigo.learn.dataset import gather
from corrigo.learn.drills import find_drills
from corrigo.learn.pupil import Pupil
from corrigo.learn.shift import survey
from corrigo.tracks.track import build
from corrigo.world.physics import World

DRILLS_A_SET = 6


def work(pupil: Pupil, job: Job) -> Iterator[News]:
    if pupil.has_new_labels():
        yield News(job, "trained", pupil.retrain(job.method).round)
    rounds = job.folder.read().rounds
    worlds = [World(build(spec), pupil.design.vehicle) for spec in job.tracks]
    if job.wants and not rounds:
        raise UserError("It has not learnt anything yet. Record a lap for it first.")
    if job.wants == "drills":
        drills = find_drills(pupil.latest_policy(), worlds, DRILLS_A_SET, job.seed)
        yield News(job, "drills", drills=tuple(drills))
    elif job.wants == "committee":
        data = gather(pupil.sources())
        committee = convene(pupil.latest_policy(), data, worlds, job.calls_per_lap, job.seed)
        yield News(job, "committee", committee=committee)
    if rounds and rounds[-1].exam is None:
        pupil.take_exam(rounds[-1])
        yield News(job, "examined", rounds[-1].round)
    if job.wants == "shift":
        round_ = rounds[job.round - 1] if job.round else job.folder.read().best or rounds[-1]
        shift = survey(load_policy(job.folder, round_), worlds[0], pupil.sources(), job.seed)
        yield News(job, "shift", round_.round, shift=shift)
