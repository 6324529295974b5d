"""Forecasters for a building's log: the learners, their hybrid, and their errors on the last part of the log."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fanlight_train import export, learners
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Ensemble, Model
from fanlight_train.scores import Z_90, scores

DAY_S = 86_400
VALIDATION_SHARE = 0.25
#: The percentiles that bound an interval.
TAILS = [5, 95]
#: The learner and its settings, for those that take every feature.
SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "ann": ("ann", {"hidden_layer_sizes": (64,), "alpha": 1.0, "max_iter": 30, "learning_rate_init": 0.002}),
    "svr": ("svr", {"estimator__C": 1.0, "estimator__epsilon": 0.15}),
    "forest": (
        "forest",
        {"n_estimators": 30, "min_samples_leaf": 5, "max_features": 0.25, "max_leaf_nodes": 400, "max_samples": 0.7},
    ),
    "boosting": (
        "boosting",
        {
            "estimator__max_iter": 160,
            "estimator__learning_rate": 0.05,
            "estimator__max_leaf_nodes": 20,
            "estimator__min_samples_leaf": 40,
            "estimator__max_features": 0.3,
            "estimator__early_stopping": False,
        },
    ),
    "autoregression": ("linear", {"alpha": 100.0}),
}
LEARNERS = [*SETTINGS, "degree-day"]


@dataclass(frozen=True)
class Hours:
    """The features that `fanlight` computed for one horizon, in order of time."""

    #: None for the baseline, which sees no reading.
    horizon_h: int | None
    #: Whether the target is a temperature or the like, whose changes do not grow with its level.
    is_state: bool
    table: pd.DataFrame

    @property
    def names(self) -> list[str]:
        return list(self.table.columns[2:])

    @property
    def x(self) -> Array:
        return np.asarray(self.table[self.names].to_numpy(np.float32))

    @property
    def y(self) -> Array:
        return np.asarray(self.table["target"].to_numpy(float))

    def part(self, rows: slice) -> Hours:
        return Hours(self.horizon_h, self.is_state, self.table.iloc[rows])

    def mask(self, *prefixes: str) -> Array:
        return np.array([name.startswith(prefixes) for name in self.names], np.float32)

    def only(self, name: str) -> Array:
        """A matrix that picks one feature."""
        return np.array([[each == name] for each in self.names], np.float32)


@dataclass(frozen=True)
class Frame:
    """Measures readings from a recent one and against the past week's level, so that a model outlasts a drift."""

    anchor: Array
    level: Array
    #: Keeps the divisor away from zero.
    floor: np.float32
    is_shifted: Array
    is_scaled: Array

    @staticmethod
    def of(hours: Hours) -> Frame:
        is_near = hours.is_state or (hours.horizon_h or 0) < 3
        anchor = hours.only("level.last" if is_near else "level.usual")
        level = hours.only("level.mean_168h") * (not hours.is_state)
        floor = np.float32(0.3 * np.abs(hours.y).mean() or 1)
        return Frame(anchor, level, floor, hours.mask("level.") - anchor[:, 0], hours.mask("level.", "change."))

    def split(self, x: Array) -> tuple[Array, Array, Array]:
        """The features as a learner sees them, with the anchor and the scale of each row."""
        x = np.asarray(x, np.float32)
        anchor, scale = x @ self.anchor, np.abs(x @ self.level) + self.floor
        return (x - anchor * self.is_shifted) / (scale * self.is_scaled + (1 - self.is_scaled)), anchor, scale


@dataclass(frozen=True)
class Framed:
    frame: Frame
    model: Model

    def predict(self, x: Array) -> Array:
        seen, anchor, scale = self.frame.split(x)
        return np.asarray(self.model.predict(seen) * scale + anchor)

    def add_to(self, graph: Graph, x: str) -> str:
        frame, op = self.frame, graph.op
        anchor, scale = op("MatMul", x, frame.anchor), op("Add", op("Abs", op("MatMul", x, frame.level)), frame.floor)
        divisor = op("Add", op("Mul", scale, frame.is_scaled[None]), 1 - frame.is_scaled[None])
        seen = op("Div", op("Sub", x, op("Mul", anchor, frame.is_shifted[None])), divisor)
        return op("Add", op("Mul", export.add_model(graph, self.model, seen), scale), anchor)


@dataclass(frozen=True)
class DegreeDay:
    """A level for each hour of the week, plus heating and cooling degrees of the first input's 24-hour mean."""

    hour_of_week: Array
    levels: Array
    #: Times the features and plus `bases`, the degrees below the heating base and above the cooling base.
    degrees: Array
    bases: Array
    slopes: Array

    @staticmethod
    def fit(hours: Hours) -> DegreeDay:
        x, y = hours.x, hours.y
        hour_of_week = (24 * hours.only("calendar.weekday") + hours.only("calendar.hour"))[:, 0]
        slots = (x @ hour_of_week).astype(int)
        temperature = hours.only("input0.mean_24h")
        degrees = temperature * [-1, 1]

        def slot_means(values: Array) -> Array:
            return np.asarray(pd.DataFrame(values).groupby(slots).mean().reindex(range(168)).ffill().bfill())

        def fit_at(heating: float, cooling: float) -> DegreeDay:
            columns = np.column_stack([np.maximum(x @ degrees + [heating, -cooling], 0), y])
            means = slot_means(columns)
            rest = columns - means[slots]
            slopes = np.linalg.lstsq(rest[:, :2], rest[:, 2:], rcond=1e-6)[0]
            levels = means[:, 2:] - means[:, :2] @ slopes
            return DegreeDay(hour_of_week, levels, degrees, np.array([heating, -cooling]), slopes)

        # Bases are percentiles, so that any unit of temperature works.
        bases = np.percentile(x @ temperature, [15, 30, 45, 60, 75, 90])
        fits = (fit_at(heating, cooling) for index, heating in enumerate(bases) for cooling in bases[index:])
        return min(fits, key=lambda model: float(np.mean((model.predict(x)[:, 0] - y) ** 2)))

    def predict(self, x: Array) -> Array:
        weather = np.maximum(x @ self.degrees + self.bases, 0) @ self.slopes
        return np.asarray(self.levels[(x @ self.hour_of_week).astype(int)] + weather)

    def add_to(self, graph: Graph, x: str) -> str:
        slot = graph.op("Cast", graph.op("MatMul", x, self.hour_of_week[:, None]), to=7)
        degrees = graph.op("Relu", export.affine(graph, x, self.degrees, self.bases))
        return graph.op("Add", graph.op("Gather", self.levels[:, 0], slot), graph.op("MatMul", degrees, self.slopes))


def fit_one(name: str, hours: Hours, seed: int) -> Model:
    if name == "degree-day":
        return DegreeDay.fit(hours)
    learner, settings = SETTINGS[name]
    if hours.horizon_h is None:
        return learners.fit(learner, hours.x, hours.y, seed, **settings)
    frame = Frame.of(hours)
    seen, anchor, scale = frame.split(hours.x)
    return Framed(frame, learners.fit(learner, seen, (hours.y[:, None] - anchor) / scale, seed, **settings))


def weigh(members: Sequence[Model], hours: Hours) -> Array:
    """Half the weights that fit `hours` best, and half equal ones for the learners near the best.

    One season's best weights alone do not carry over well to the next.
    """
    best = learners.blend(members, hours.x, hours.y)
    optimal = {id(member): weight for member, weight in zip(best.members, best.weights)}
    errors = np.array([scores(hours.y, member.predict(hours.x))["rmse"] for member in members])
    is_near = errors <= 1.1 * errors.min()
    return np.asarray(([optimal.get(id(member), 0) for member in members] + is_near / is_near.sum()) / 2)


def errors(hours: Hours, found: Array) -> dict[str, Any]:
    """The spread of readings less forecasts, by hour of the day and for days, peaks and years."""
    table = pd.DataFrame({"y": hours.y, "found": found}, index=hours.table["clock_s"].to_numpy() // DAY_S)
    error, hour = hours.y - found, hours.table["calendar.hour"].to_numpy()

    def around_zero(values: Array) -> list[float]:
        low, high = np.percentile(values, TAILS)
        return [min(float(low), 0.0), max(float(high), 0.0)]

    # Each hour borrows its neighbours' errors, since its own are few.
    near = [error[(hour - each + 1) % 24 <= 2] for each in range(24)]
    days = table.groupby(level=0)
    is_whole = days.size() >= min(20, days.size().max())
    daily, peaks = ((each["y"] - each["found"])[is_whole].to_numpy() for each in (days.mean(), days.max()))
    # Errors that last from day to day do not cancel over a year, and a bias does not cancel at all.
    rest = daily - daily.mean()
    lasting = np.clip(rest[1:] @ rest[:-1] / (rest @ rest or 1), 0, 0.95)
    variance = daily.var() * (1 + lasting) / (1 - lasting) * (1 / 365 + 1 / len(daily)) + daily.mean() ** 2
    return {
        "by_hour_of_day": [around_zero(each if len(each) else error) for each in near],
        "day": around_zero(daily),
        "peak": np.percentile(peaks, [TAILS[0], 50, TAILS[1]]).tolist(),
        "year": float(Z_90 * variance**0.5),
    }


@dataclass(frozen=True)
class Forecaster:
    model: Model
    weights: dict[str, float]
    #: On the validation hours: of each learner, the hybrid and persistence.
    scores: dict[str, dict[str, float]]
    errors: dict[str, Any]
    validation_count: int


def train(hours: Hours, names: Sequence[str], seed: int) -> Forecaster:
    """Weighs the learners on the last quarter of the hours, then fits them again on all."""
    if hours.horizon_h is None:
        names = [name for name in names if name != "autoregression"] or ["degree-day"]
    cut = round(len(hours.table) * (1 - VALIDATION_SHARE))
    earlier, later = hours.part(slice(cut)), hours.part(slice(cut, None))
    members = [fit_one(name, earlier, seed) for name in names]
    weights = weigh(members, later)
    found = {name: member.predict(later.x)[:, 0] for name, member in zip(names, members)}
    found["hybrid"] = weights @ np.array(list(found.values()))
    if hours.horizon_h is not None:
        found["persistence"] = later.table["level.last"].to_numpy()
    kept = {name: float(weight) for name, weight in zip(names, weights) if weight > 0}
    return Forecaster(
        Ensemble([fit_one(name, hours, seed) for name in kept], np.array(list(kept.values()))),
        kept,
        {name: scores(later.y, values) for name, values in found.items()},
        errors(later, found["hybrid"]),
        len(later.table),
    )
