"""Splitting rows so that nothing like a test row is trained on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fanlight_train import InputError
from fanlight_train.data import GROUPS, Data
from fanlight_train.learners import Array

#: The least count of groups that gives a training, a validation and a test set.
MIN_GROUPS = 3


@dataclass(frozen=True)
class Split:
    """Row numbers. Models are fitted on `train`, ranked and calibrated on `validation`, and scored on `test`."""

    train: Array
    validation: Array
    test: Array
    #: What is held out, in words.
    by: str


def split(data: Data, columns: list[str] | None, seed: int) -> Split:
    groups, by = _groups(data, columns)
    count = groups.max() + 1
    held = max(1, round(0.15 * count))
    rank = np.random.default_rng(seed).permutation(count)[groups]
    parts = [rank >= 2 * held, (rank >= held) & (rank < 2 * held), rank < held]
    train, validation, test = map(np.flatnonzero, parts)
    return Split(train, validation, test, by)


def _groups(data: Data, named: list[str] | None) -> tuple[Array, str]:
    """A number for each row, such that rows which share a building or a climate share the number."""
    columns = named or [name for name in GROUPS if name in data.rows]
    data.require(columns)
    codes = [pd.factorize(data.rows[name], use_na_sentinel=False)[0] for name in columns]
    for used in range(len(columns), 0, -1):
        groups = codes[0]
        for other in codes[1:used]:
            size = groups.max() + other.max() + 2
            links = coo_array((np.ones(len(groups)), (groups, groups.max() + 1 + other)), shape=(size, size))
            groups = pd.factorize(connected_components(links, directed=False)[1][groups])[0]
        if groups.max() + 1 >= MIN_GROUPS:
            return groups, " and ".join(columns[:used])
    if named or data.recipe:
        raise InputError(f"{data.path}: a split by {columns[0]} needs at least {MIN_GROUPS} of them")
    if data.days is not None and len(np.unique(data.days)) >= MIN_GROUPS:
        return pd.factorize(data.days)[0], "day"
    return np.arange(len(data.rows)) * 20 // len(data.rows), "run of consecutive rows"
