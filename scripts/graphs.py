"""Export the graphs that the built-in models drive as, into `assets/graphs`."""

import itertools
from collections.abc import Iterator
from typing import get_args

from corrigo.drivers.graph import shipped_graph
from corrigo.learn.training.alignment import AlignedModule
from corrigo.learn.training.export import export_graph
from corrigo.learn.training.models import PolicyModule
from corrigo.names import Loss, Model
from corrigo.store.learners.config import config_for
from corrigo.world.vehicles.car import Car
from corrigo.world.vehicles.quad import Quad


def modules() -> Iterator[PolicyModule]:
    """One for each graph."""
    for sensor, model, loss in itertools.product(("rays", "camera"), *map(get_args, (Model, Loss))):
        if (sensor, model) != ("rays", "cnn"):
            yield PolicyModule(config_for(Car(), sensor, model, loss))
        if sensor == "rays" and model != "cnn":
            yield AlignedModule(config_for(Quad(), sensor, model, loss))


if __name__ == "__main__":
    for module in modules():
        shipped_graph(module.config, module.weights()).write_bytes(export_graph(module))
