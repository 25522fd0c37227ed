"""Whom a course teaches: a learner, or a guest whose labels are only recorded."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from corrigo.drivers.policy import Policy
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Learner, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Header
from corrigo.store.recording import Recorder


class Pupil(ABC):
    store: LearnerStore

    @property
    @abstractmethod
    def learner(self) -> Learner:
        """Its rounds and recordings, as they are now."""

    @abstractmethod
    def policy(self, round_: Round | None, teaching: TeachingConfig) -> Policy | None:
        """The policy that drives as this round, or before there is any round."""

    @abstractmethod
    def recorder(self, header: Header, teaching: TeachingConfig) -> Recorder:
        """Begin a recording of its teaching."""

    @abstractmethod
    def dataset(self) -> Dataset:
        """Everything that it learns from."""


@dataclass(frozen=True)
class Guest(Pupil):
    """A driver that Corrigo does not train, such as a user's function."""

    store: LearnerStore
    """No learner is stored there. It only gives the guest a home and a name."""
    config: PolicyConfig
    driver: Policy | None
    """None when only a demonstration is being recorded."""

    @property
    def learner(self) -> Learner:
        return Learner(config=self.config)

    def policy(self, round_: Round | None, teaching: TeachingConfig) -> Policy | None:
        return self.driver

    def recorder(self, header: Header, teaching: TeachingConfig) -> Recorder:
        return Recorder(self.store.home.recordings, header)

    def dataset(self) -> Dataset:
        raise UserError(
            "This way of teaching needs a learner's own data, and this driver has none."
        )
