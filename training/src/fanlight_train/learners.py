"""The learners, behind one interface: rows of features in, rows of targets out."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import Ridge
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from fanlight_train import InputError

Array = NDArray[Any]


class Model(Protocol):
    def predict(self, x: Array) -> Array:
        """One row of targets for each row of features."""


@dataclass(frozen=True)
class Learner:
    #: From the seed and the count of features, a scikit-learn estimator.
    make: Callable[[int, int], Any]
    #: Larger tables are sampled, to bound the time of a fit and the size of a model.
    max_rows: int
    #: Trees take their features unscaled, so that rounding cannot move a row across a split.
    is_tree: bool = False


LEARNERS = {
    "ann": Learner(lambda seed, _: MLPRegressor(hidden_layer_sizes=(64, 64), alpha=1e-2, random_state=seed), 100_000),
    "forest": Learner(
        lambda seed, _: RandomForestRegressor(
            40, max_leaf_nodes=1000, min_samples_leaf=2, max_features=0.5, n_jobs=-1, random_state=seed
        ),
        200_000,
        is_tree=True,
    ),
    "boosting": Learner(
        lambda seed, _: MultiOutputRegressor(HistGradientBoostingRegressor(max_iter=200, random_state=seed)),
        500_000,
        is_tree=True,
    ),
    "tree": Learner(lambda seed, _: DecisionTreeRegressor(max_leaf_nodes=2000, random_state=seed), 500_000, True),
    "svr": Learner(lambda _, width: MultiOutputRegressor(SVR(C=3.0, epsilon=0.05, gamma=0.5 / width)), 4000),
    "knn": Learner(lambda *_: KNeighborsRegressor(5), 8000),
    "gp": Learner(lambda _, width: GaussianProcessRegressor(RBF(width**0.5) + WhiteKernel(0.1, (1e-3, 10))), 800),
    "linear": Learner(lambda *_: Ridge(1e-3), 1_000_000),
}


@dataclass(frozen=True)
class Scale:
    """Brings each column to a mean of 0 and a standard deviation of 1."""

    mean: Array
    deviation: Array

    @staticmethod
    def of(values: Array) -> Scale:
        mean, deviation = values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)
        # A column that varies only by rounding is constant.
        return Scale(mean, np.where(deviation > 1e-5 * np.abs(mean) + 1e-9, deviation, 1.0))

    def apply(self, values: Array) -> Array:
        return np.asarray((values - self.mean) / self.deviation)

    def undo(self, values: Array) -> Array:
        return np.asarray(values * self.deviation + self.mean)


@dataclass(frozen=True)
class Fitted:
    """A scikit-learn estimator that was fitted on scaled values."""

    estimator: Any
    x_scale: Scale | None
    y_scale: Scale

    def predict(self, x: Array) -> Array:
        x = np.asarray(x, np.float32)
        scaled = self.x_scale.apply(x) if self.x_scale else x
        return self.y_scale.undo(self.estimator.predict(scaled).reshape(len(x), -1))


@dataclass(frozen=True)
class Ensemble:
    members: Sequence[Model]
    weights: Array

    def predict(self, x: Array) -> Array:
        return np.asarray(np.tensordot(self.weights, [member.predict(x) for member in self.members], 1))


def check_names(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"no learner {name!r}; choose from {', '.join(known)}")


def fit(name: str, x: Array, y: Array, seed: int = 0, **parameters: Any) -> Fitted:
    """Fits one of `LEARNERS`. `y` has a column for each target; `parameters` go to the estimator."""
    learner = LEARNERS[name]
    rows = np.sort(np.random.default_rng(seed).permutation(len(x))[: learner.max_rows])
    x, y = np.asarray(x, np.float32)[rows], np.asarray(y, np.float64).reshape(len(x), -1)[rows]
    x_scale, y_scale = None if learner.is_tree else Scale.of(x), Scale.of(y)
    estimator = learner.make(seed, x.shape[1]).set_params(**parameters)
    targets = y_scale.apply(y)
    if targets.shape[1] == 1 and not isinstance(estimator, MultiOutputRegressor):
        targets = targets[:, 0]
    with warnings.catch_warnings():
        # The held-out score says how good the fit is.
        warnings.simplefilter("ignore", ConvergenceWarning)
        estimator.fit(x_scale.apply(x) if x_scale else x, targets)
    return Fitted(estimator, x_scale, y_scale)


def blend(members: Sequence[Model], x: Array, y: Array) -> Ensemble:
    """The weighted mean of `members` that best fits rows on which none was trained. Weights add up to 1."""
    y = np.reshape(y, (len(x), -1))
    spread = Scale.of(y).deviation
    errors = np.stack([((member.predict(x) - y) / spread).ravel() for member in members], axis=1)
    # The last row asks for a sum of 1. The errors are homogeneous in the weights, so rescaling is exact.
    system = np.vstack([errors / len(errors) ** 0.5, np.ones(len(members))])
    weights = nnls(system, np.append(np.zeros(len(errors)), 1.0))[0]
    kept = np.flatnonzero(weights > 0.01 * weights.sum())
    return Ensemble([members[index] for index in kept.tolist()], weights[kept] / weights[kept].sum())
