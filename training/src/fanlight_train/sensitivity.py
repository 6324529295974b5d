"""Which features matter, and how."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from fanlight_train import learners
from fanlight_train.learners import Array, Model
from fanlight_train.plugin import png


def importances(model: Model, x: Array, y: Array, seed: int) -> Array:
    """For each feature, how much the mean squared error grows when it is shuffled, as a share of the variance."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(x))[:2000]
    x, y = x[rows], y[rows]

    def loss(features: Array) -> float:
        return float(np.mean((model.predict(features)[:, : y.shape[1]] - y) ** 2) / max(y.var(axis=0).mean(), 1e-12))

    base = loss(x)
    return np.array([loss(_with_column(x, index, rng.permutation(x[:, index]))) - base for index in range(x.shape[1])])


def _with_column(x: Array, index: int, values: Array | float) -> Array:
    changed = x.copy()
    changed[:, index] = values
    return changed


def select(train: tuple[Array, Array], validation: tuple[Array, Array], count: int, seed: int) -> list[int]:
    """The `count` most useful features. They are dropped a few at a time, since twins hide each other's worth."""
    kept = np.arange(train[0].shape[1])
    rows = np.random.default_rng(seed).permutation(len(train[0]))[:10_000]
    while len(kept) > count:
        model = learners.fit("forest", train[0][rows][:, kept], train[1][rows], seed, n_estimators=16)
        order = np.argsort(-importances(model, validation[0][:, kept], validation[1], seed), kind="stable")
        kept = np.sort(kept[order[: max(count, len(kept) * 2 // 3)]])
    return [int(index) for index in kept]


def plot(model: Model, x: Array, y: Array, features: list[str], target: tuple[int, str], seed: int) -> bytes:
    """Each feature's importance, and the mean answer for one target as each of the six chief ones is swept."""
    worth = importances(model, x, y, seed)
    order = np.argsort(-worth)[:15]
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    grid = figure.add_gridspec(2, 4)
    bars = figure.add_subplot(grid[:, 0])
    bars.barh(range(len(order)), worth[order])
    bars.set_yticks(range(len(order)), [features[index] for index in order], parse_math=False)
    bars.invert_yaxis()
    bars.set_xlabel("Error added by shuffling\n(share of variance)")
    sample = x[np.random.default_rng(seed).permutation(len(x))[:300]]
    for place, index in enumerate(order[:6]):
        low, high = np.quantile(x[:, index], [0.02, 0.98])
        values = np.linspace(low, high, 20)
        axes = figure.add_subplot(grid[place // 3, 1 + place % 3])
        axes.plot(values, [model.predict(_with_column(sample, index, value))[:, target[0]].mean() for value in values])
        axes.set_xlabel(features[index], parse_math=False)
        axes.set_ylabel(f"Mean {target[1]}", parse_math=False)
    return png(figure)
