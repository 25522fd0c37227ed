"""GAIL (Ho and Ermon, 2016): feature matching in which an adversary learns the features."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from corrigo.learn.methods.feature_matching import FeatureMatching

if TYPE_CHECKING:
    from corrigo.learn.training.matching import Features


@dataclass(frozen=True)
class Gail(FeatureMatching):
    name = "gail"
    full_name = "GAIL"

    def features(self, seed: int) -> Features:
        from corrigo.learn.training.matching import Adversary

        return Adversary(seed)
