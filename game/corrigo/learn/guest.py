"""Sessions with a driver that is no learner. They are recorded, and nothing is trained."""

from dataclasses import replace

from corrigo.errors import UserError
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.live import Live
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.clips import ClipMethod
from corrigo.learn.rounds import prepare
from corrigo.run.exam import silent
from corrigo.store.home import Home
from corrigo.store.learners.learner import Learner
from corrigo.store.settings import Settings


def for_guests(method: Method) -> Method:
    """In whole laps, as in the textbook: a guest's troubles would never be mended."""
    if method.name == "ask":
        raise UserError("On call needs a learner's own data, so it cannot call for this driver.")
    return replace(method, whole_laps=True) if isinstance(method, ClipMethod) else method


class GuestLive(Live):
    def method_under(self, settings: Settings) -> Method:
        return for_guests(super().method_under(settings))

    def learn(self) -> bool:
        return False

    def _read_learner(self) -> Learner:
        return Learner(config=self._setup.config)

    @property
    def _keeper(self) -> Home:
        return self.store.home

    def _next_round(self) -> None:
        if not self.ready:
            self.policy = self._setup.guest
            self.plan = prepare(self.policy, Dataset(), self._teaching, self.sets_done, silent)
            self.session.begin_round(self.learner, self.policy, self.plan)
            self._follow_session()
