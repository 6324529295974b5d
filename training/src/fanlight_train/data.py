"""Reading a dataset or a CSV file."""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.dataset

from fanlight_train import InputError, host
from fanlight_train.learners import Array

DATASET_VERSION = 1
#: The columns that say which building and which climate a row is from.
GROUPS = ["building", "climate"]


@dataclass
class Data:
    path: Path
    rows: pd.DataFrame
    #: The columns that a model may take.
    features: list[str]
    #: What `fanlight dataset` wrote of how it was made. Empty for a CSV file.
    recipe: dict[str, Any] = field(default_factory=dict)
    #: The day of each row of a log.
    days: Array | None = None

    def require(self, names: list[str]) -> None:
        for name in names:
            if name not in self.rows:
                raise InputError(f"{self.path}: no column {name!r}; it has {', '.join(self.rows)}")

    def numbers(self, names: list[str], rows: Array | slice = slice(None)) -> Array:
        self.require(names)
        for name in names:
            if not pd.api.types.is_numeric_dtype(self.rows[name]):
                raise InputError(f"{self.path}: the column {name!r} holds text, not numbers")
        return np.asarray(self.rows[names].iloc[rows].to_numpy(np.float32))

    def keep(self, wanted: Array) -> None:
        self.rows = self.rows[wanted].reset_index(drop=True)
        self.days = None if self.days is None else self.days[wanted]

    def drop_blanks(self, names: list[str]) -> None:
        self.require(names)
        whole = self.rows[names].notna().all(axis=1).to_numpy()
        if whole.sum() < 20:
            raise InputError(f"{self.path}: only {whole.sum()} rows have every column that is needed; 20 is the least")
        if not whole.all():
            print(f"Left out {(~whole).sum()} rows with blanks.")
            self.keep(whole)

    def choose_features(self, named: list[str] | None, targets: list[str]) -> list[str]:
        """Those `named`, else all that vary and are mostly filled in."""
        offered = [name for name in self.features if name not in targets and self.rows[name].notna().mean() > 0.8]
        features = named or [name for name in offered if self.rows[name].max() > self.rows[name].min()]
        if not features:
            raise InputError(f"{self.path}: no column of numbers is left to predict from")
        for name in features:
            if name in targets or (self.recipe and name not in self.features):
                raise InputError(f"{self.path}: {name!r} is not a feature that a plugin can be given")
        self.drop_blanks(features + targets)
        return features


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder from `fanlight dataset`, or a CSV file")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write")
    parser.add_argument("--seed", type=int, default=0)
    host.add_table_arguments(parser)


def names(text: str) -> list[str]:
    """A comma-separated option."""
    return [name.strip() for name in text.split(",")]


def load(args: argparse.Namespace) -> Data:
    if not args.data.is_dir():
        return _load_table(args)
    try:
        return _load_dataset(args.data)
    except (ValueError, KeyError) as error:
        raise InputError(f"{args.data}: {str(error).strip()}") from error


def _load_dataset(folder: Path) -> Data:
    recipe = json.loads((folder / "dataset.json").read_text(encoding="utf-8"))
    if recipe["format_version"] != DATASET_VERSION:
        raise ValueError(f"it has format version {recipe['format_version']}; this program reads {DATASET_VERSION}")
    parts = pyarrow.dataset.dataset([str(part) for part in sorted(folder.glob("part-*.parquet"))])
    if not parts.files:
        raise ValueError("it holds no rows yet")
    schema = pyarrow.unify_schemas([part.physical_schema for part in parts.get_fragments()])
    rows = parts.replace_schema(schema).to_table().to_pandas(strings_to_categorical=True)
    return Data(folder, rows, [name for name in recipe["features"] if name in rows], recipe)


def _load_table(args: argparse.Namespace) -> Data:
    """`fanlight` reads it, so that a model is trained on the values that it will be given."""
    with tempfile.TemporaryDirectory() as folder:
        host.predict(args, args.data, Path(folder, "rows.csv"), "--plugin=columns")
        columns = json.loads(Path(folder, "rows.table.json").read_bytes())["columns"]
    rows = pd.DataFrame({column["name"]: _series(column["values"]) for column in columns})
    numbers = [name for name in rows.select_dtypes("number") if name not in GROUPS]
    # Among named columns, one with no name counts the rows.
    features = [name for name in numbers if not re.fullmatch(r"row|column_\d+", name)]
    is_headless = all(re.fullmatch(r"column_\d+", name) for name in rows.columns[:2])
    data = Data(args.data, rows, numbers if is_headless else features)
    times = rows.select_dtypes("datetime")
    if times.empty:
        data.keep(~rows.iloc[:, 0].astype(str).str.match(r"totals?\b", case=False, na=False).to_numpy())
        return data
    clock = times.iloc[:, 0]
    data.days = pd.factorize(clock.dt.date)[0]
    # A total or a remark has no time.
    data.keep(clock.notna().to_numpy())
    # Less than a year of days says nothing of the others.
    if (clock.max() - clock.min()).days < 360:
        data.features = [name for name in data.features if name != "day_of_year"]
    return data


def _series(values: dict[str, Any]) -> pd.Series:
    if "text" in values:
        return pd.Series([text or None for text in values["text"]])
    if "times" in values:
        return pd.to_datetime(pd.Series(values["times"]["clock_s"], dtype=float), unit="s")
    # Whole numbers may be classes, which are named as they are written.
    return pd.to_numeric(pd.Series(values["numbers"], dtype=float), downcast="integer")
