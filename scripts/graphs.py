"""Export the graphs that the built-in models drive as, into `assets/graphs`."""

import itertools
from collections.abc import Iterator
from typing import get_args

from corrigo.drivers.graph import shipped_graph
from corrigo.learn.training.export import export_graph
from corrigo.learn.training.models import PolicyModule
from corrigo.names import Loss, Model
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.world.vehicles.car import Car


def configs() -> Iterator[PolicyConfig]:
    """One for each graph."""
    for sensor, model, loss in itertools.product(("rays", "camera"), *map(get_args, (Model, Loss))):
        if (sensor, model) != ("rays", "cnn"):
            yield config_for(Car(), sensor, model, loss)


if __name__ == "__main__":
    for config in configs():
        shipped_graph(config).write_bytes(export_graph(PolicyModule(config)))
