"""The teaching methods that a user's own method derives from. See docs/researcher.md."""

from corrigo.learn.methods.bc import BehaviourCloning as Cloning
from corrigo.learn.methods.dagger import DAgger
from corrigo.learn.methods.drill import Drills
from corrigo.learn.methods.takeover import Takeover

__all__ = ["Cloning", "DAgger", "Drills", "Takeover"]
