from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fanlight_train import InputError, data, splits


def table(buildings, climates):
    return data.Data(Path("t"), pd.DataFrame({"building": buildings, "climate": climates}), [], {"labelled_by": "x"})


def shared(rows, split, column):
    train, validation, test = (set(rows[column].iloc[part]) for part in (split.train, split.validation, split.test))
    assert train and validation and test
    return train & validation | train & test | validation & test


@pytest.mark.parametrize("seed", range(5))
def test_no_building_or_climate_is_in_two_sets(seed):
    buildings = np.random.default_rng(seed).integers(0, 40, 500)
    rows = table(buildings, buildings % 9)
    split = splits.split(rows, None, seed)
    assert not shared(rows.rows, split, "building") and not shared(rows.rows, split, "climate")


def test_one_climate_splits_by_building_and_one_building_is_refused():
    rows = table(np.arange(100) % 10, 0)
    split = splits.split(rows, None, 0)
    assert split.by == "building" and not shared(rows.rows, split, "building")
    with pytest.raises(InputError, match="at least 3"):
        splits.split(table([0] * 100, 0), None, 0)
