"""Bringing a learner that an earlier release stored up to the present format."""

from msgspec.structs import replace

from corrigo.store.learners.learner import Learner
from corrigo.store.learners.recipe import PLAIN, Recipe

AIDS_SINCE_FORMAT_6 = ("timing", "evidence", "gaps", "widening", "margins")


def migrated(learner: Learner) -> Learner:
    """Its rounds were trained without the newer aids. Unless it is plain, it gets them from now."""
    if learner.format >= 6:
        return learner
    rounds = (replace(x, recipe=x.recipe and _without_newer_aids(x.recipe)) for x in learner.rounds)
    as_stored = _without_newer_aids(learner.recipe)
    recipe = as_stored if as_stored.aids == PLAIN else learner.recipe
    return replace(learner, rounds=tuple(rounds), recipe=recipe)


def _without_newer_aids(recipe: Recipe) -> Recipe:
    return replace(recipe, aids=replace(recipe.aids, **dict.fromkeys(AIDS_SINCE_FORMAT_6, False)))
