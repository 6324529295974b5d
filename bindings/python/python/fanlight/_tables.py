"""Tables through plugins."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Error
from ._session import Json, tool

Columns = dict[str, NDArray[Any]]


@dataclass
class Prediction:
    columns: Columns
    """The plugin's own, with a row for each that it was given. `pandas.DataFrame` takes them."""
    tables: dict[str, Columns]
    """Its summaries. Times are as the building's clock shows them."""
    warnings: list[str]


def _pack(numbers: ArrayLike) -> str:
    return base64.b64encode(np.ascontiguousarray(numbers, "<f8").data).decode()


def _seconds(times: Any) -> NDArray[np.float64]:
    seconds: NDArray[np.float64] = (np.asarray(times, "M8[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return seconds


def _times(clock: Any, utc: Any) -> Json:
    clock_s = _seconds(clock)
    return {"times": {"clock_s": _pack(clock_s), "utc_offset_s": _pack(clock_s - _seconds(utc))}}


def _packed_values(name: str, values: Any) -> Json:
    # A pandas series or index of times that know their zone.
    zoned = getattr(values, "dt", values)
    if getattr(zoned, "tz", None) is not None:
        return _times(zoned.tz_localize(None), zoned.tz_convert(None))
    array = np.asarray(values)
    if array.dtype.kind == "M":
        return _times(array, "NaT")
    if array.dtype.kind in "biuf":
        return {"numbers": _pack(array)}
    cells = array.tolist()
    if any(not isinstance(cell, str) and str(cell) not in ("None", "nan", "<NA>") for cell in cells):
        raise Error(f"column {name!r} must be all numbers, all text or of dtype datetime64")
    return {"text": [cell if isinstance(cell, str) else "" for cell in cells]}


def _unpacked(answer: Json) -> Columns:
    def unpack(values: Json) -> NDArray[Any]:
        if "text" in values:
            return np.array(values["text"])
        numbers = np.frombuffer(base64.b64decode(values.get("times", {}).get("clock_s") or values.get("numbers", "")))
        return np.datetime64(0, "ms") + numbers * np.timedelta64(1000, "ms") if "times" in values else numbers

    return {column["name"]: unpack(column["values"]) for column in answer["packed"]}


def predict(table: Mapping[str, ArrayLike], plugin: str, **settings: Any) -> Prediction:
    """As `fanlight predict`, for a `pandas.DataFrame` or a dict of columns: numbers, text or `datetime64`."""
    packed = [{"name": str(name), "values": _packed_values(name, values)} for name, values in table.items()]
    answer = tool("predict", plugin=plugin, settings=settings, packed=packed)
    tables = {name: _unpacked(table) for name, table in answer["tables"].items()}
    return Prediction(_unpacked(answer), tables, answer["warnings"])
