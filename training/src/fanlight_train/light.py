"""Models that answer with light: the targets that `fanlight dataset` writes, and the error that goes with them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fanlight_train import export, learners
from fanlight_train.data import Data
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Model
from fanlight_train.scores import Z_90

#: The log of the true light over the probes' estimate, then the change in each sky zone's share of reflected light.
TARGETS = ["light_direct", "light_reflected", "light_ground", "light_low", "light_middle", "light_high"]
ERROR = "light_error"
#: No sensor is said to be surer than this.
LEAST_ERROR = 0.02


def drop_unlit(data: Data) -> None:
    """Keeps a tenth of the sensors that no light reaches: they are easy, and would flatter every score."""
    data.drop_blanks(TARGETS)
    lit = np.abs(data.numbers(TARGETS[:2])).max(axis=1) > 0.01
    lit |= data.numbers(["probe_total"])[:, 0] > data.rows["probe_total"].min() + 0.1
    data.keep(lit | (np.arange(len(lit)) % 10 == 0))


def total(data: Data, rows: Array, targets: Array) -> Array:
    """The log of all light over the probes' estimate, to first order."""
    direct = data.numbers(["direct_share"], rows)[:, 0]
    return np.asarray(direct * targets[:, 0] + (1 - direct) * targets[:, 1])


@dataclass(frozen=True)
class WithError:
    """A model of light with one more output: the relative standard error of its answer."""

    light: Model
    error: Model
    factor: float

    def predict(self, x: Array) -> Array:
        return np.hstack([self.light.predict(x), self.factor * self.error.predict(x)])

    def add_to(self, graph: Graph, x: str) -> str:
        error = graph.op("Mul", export.add_model(graph, self.error, x), self.factor)
        return graph.op("Concat", export.add_model(graph, self.light, x), error, axis=1)


def with_error(model: Model, data: Data, features: list[str], rows: Array, seed: int) -> WithError:
    """Learns how wrong `model` is on `rows`, which it was not trained on, so that intervals cover 90% of them."""
    x = data.numbers(features, rows)
    misses = np.abs(total(data, rows, data.numbers(TARGETS, rows) - model.predict(x)))
    if len(rows) < 20_000:
        error = learners.fit("linear", x, misses, seed, alpha=0.1 * len(rows))
    else:
        error = learners.fit("ann", x, np.minimum(misses, 0.6), seed, hidden_layer_sizes=(24,), alpha=0.1, max_iter=30)
    expected = np.maximum(error.predict(x)[:, 0], LEAST_ERROR / 2)
    return WithError(model, error, float(np.quantile(misses / expected, 0.9)) / Z_90)
