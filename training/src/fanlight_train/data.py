"""Reading a dataset or a CSV file, and splitting it so that nothing like a test row is trained on."""

from __future__ import annotations

import argparse
import csv
import io
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.dataset
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fanlight_train import InputError
from fanlight_train.learners import Array

DATASET_VERSION = 1
#: The columns that say which building and which climate a row is from.
GROUPS = ["building", "climate"]
#: The least count of groups that gives a training, a validation and a test set.
MIN_GROUPS = 3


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


def names(text: str) -> list[str]:
    """A comma-separated option."""
    return [name.strip() for name in text.split(",")]


def load(path: Path) -> Data:
    try:
        return _load_dataset(path) if path.is_dir() else _load_csv(path)
    except (ValueError, KeyError, csv.Error) as error:
        raise InputError(f"{path}: {str(error).strip()}") from error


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


def _load_csv(path: Path) -> Data:
    contents = path.read_bytes()
    text = contents.decode("utf-16" if contents[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    lines = [line for line in text.splitlines() if line.strip(" \t,;") and not re.match(r'"?totals?\b', line, re.I)]
    if len(lines) < 2:
        raise ValueError("it has no rows")

    def widths(separator: str) -> list[int]:
        return [len(cells) for cells in csv.reader(lines[:100], delimiter=separator)]

    # A comma is tried last, since it may be a decimal mark.
    separator = next((each for each in "\t;|" if Counter(widths(each)).most_common(1)[0][0] > 1), ",")
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in csv.reader(lines[:100], delimiter=separator)]
    header = next(index for index, count in enumerate(filled) if count >= min(2, max(filled)))
    body = "\n".join(lines[header:])
    decimal = "," if separator != "," and re.search(r"\d,\d", "\n".join(lines[header + 1 :])) else "."
    rows = pd.read_csv(io.StringIO(body), sep=separator, decimal=decimal, skipinitialspace=True, low_memory=False)
    rows = rows.rename(columns=str.strip).reset_index(drop=True).replace([np.inf, -np.inf], np.nan)
    # A row of units or remarks has no time.
    times = _times(rows)
    if times is not None:
        rows, times = rows[times.notna()].reset_index(drop=True), times.dropna().reset_index(drop=True)
    for name in rows.select_dtypes(exclude="number"):
        rows[name] = _numbers(rows[name], decimal)
    if times is not None:
        calendar = {"hour_of_day": times.dt.hour + times.dt.minute / 60 + times.dt.second / 3600}
        calendar |= {"day_of_week": times.dt.dayofweek}
        # Less than a year of days says nothing of the others.
        if (times.max() - times.min()).days >= 360:
            calendar |= {"day_of_year": times.dt.dayofyear}
        rows = rows.assign(**{name: values for name, values in calendar.items() if name not in rows})
    features = [name for name in rows.select_dtypes("number") if name not in GROUPS and not name.startswith("Unnamed:")]
    return Data(path, rows, features, days=None if times is None else pd.factorize(times.dt.date)[0])


def _numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """A column of numbers with a few other cells, such as #N/A, has those as blanks. Any other is left as text."""
    text = cells.dropna().astype(str).str.normalize("NFKC").str.strip()
    groups = r"[.\s']" if decimal == "," else r"[,\s']"
    grouped = text.str.fullmatch(rf"-?\d{{1,3}}({groups}\d{{3}})+(\{decimal}\d+)?")
    text = text.mask(grouped, text.str.replace(groups, "", regex=True)).str.replace(decimal, ".")
    numbers = pd.to_numeric(text, errors="coerce").replace([np.inf, -np.inf], np.nan)
    return numbers.reindex(cells.index) if numbers.notna().mean() > 0.8 else cells


def _times(rows: pd.DataFrame) -> pd.Series | None:
    """The clock time of each row, from the first column of dates and the column of times that may follow it."""
    texts = [rows[name].fillna("").astype(str) for name in rows.select_dtypes(exclude="number")]
    for index, text in enumerate(texts):
        if (
            text.str.match(r"\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d{1,2},? \d{4}").mean()
            < 0.8
        ):
            continue
        for other in texts[index + 1 : index + 2]:
            if other.str.match(r"\d{1,2}:\d\d").mean() > 0.8:
                text = text + " " + other
        clock = text.str.replace(r"(:\d\d(?:\.\d+)?)\s*(?:Z|[-+]\d\d:?\d\d)$", r"\1", regex=True)
        orders = [False] if text.str.match(r"\d{4}").any() else [False, True]
        readings = [pd.to_datetime(clock, format="mixed", dayfirst=order, errors="coerce") for order in orders]
        # Read with day and month swapped, a log jumps about.
        times = min(readings, key=lambda times: times.diff().abs().sum())
        if times.notna().mean() > 0.8:
            return times
    return None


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
