"""Train forecasts of a building's energy or indoor climate on its own log.

It writes a plugin folder, for `fanlight predict LOG --plugin FOLDER`.
"""

from __future__ import annotations

import argparse
import json
import math
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from fanlight_train import InputError, data, export, forecast, host, learners, plugin
from fanlight_train.forecast import Forecaster, Hours

#: Each day of the week has to be both trained and validated on.
MIN_HOURS = 21 * 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def hours(text: str) -> list[int]:
        return [max(int(each), 0) for each in data.names(text)]

    def columns(text: str) -> list[str]:
        return [name for name in data.names(text) if name]

    add = parser.add_argument
    add("log", type=Path, help="a table with a time and a reading at least every hour")
    add("--out", type=Path, required=True, metavar="FOLDER", help="the plugin folder to write")
    add("--target", metavar="COLUMN", help="the column to forecast; by default the only one named as energy")
    add("--inputs", type=columns, metavar="A,B", help="columns known ahead, temperature first; by default the weather")
    add("--past-inputs", type=columns, default=[], metavar="A,B", help="columns known only once measured")
    add("--horizons", type=hours, metavar="1,24", help="hours ahead; by default 1,24, and 1,3,6,24 for a state")
    add("--reading", choices=["energy", "register", "power", "state"], help="what the target's values are")
    add("--learners", type=data.names, default=forecast.LEARNERS, help=f"some of {','.join(forecast.LEARNERS)}")
    add("--time", metavar="COLUMN", help="the column of times, if there are several")
    add("--timezone", help="the log's zone, such as Europe/London; by default its clock is taken as written")
    plugin.add_id(parser)
    add("--seed", type=int, default=0)
    host.add_table_arguments(parser)


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    learners.check_names(args.learners, forecast.LEARNERS)
    columns, tables, warnings = features(args)
    summary = describe(columns)
    print(summary)
    files, models, sections = {}, [], {}
    for label, hours in tables.items():
        trained = forecast.train(hours, list(dict.fromkeys(args.learners)), args.seed)
        files[f"{label}.onnx"] = export.to_onnx(trained.model, hours.x).SerializeToString()
        found = [trained.validation_count, *(trained.scores["hybrid"][key] for key in ["rmse", "cv_rmse", "nmbe"])]
        validation = [score if math.isfinite(score) else None for score in found]
        model = {"horizon_h": hours.horizon_h, "file": f"{label}.onnx", "features": hours.names}
        models.append(model | {"errors": trained.errors, "validation": validation})
        title = f"{hours.horizon_h} h ahead" if hours.horizon_h else "Baseline, from calendar and inputs alone"
        sections[title] = score_table(trained, hours.is_state)
        print(f"\n{title}, on the last quarter of the log:\n{sections[title]}", flush=True)

    every = tables["baseline"].table
    inputs = [every[f"input{index}.now"] for index in range(len(columns["inputs"]))]
    spec: dict[str, Any] = {
        "format_version": 1,
        "columns": columns,
        "trained_clock_s": [float(every["clock_s"].min()), float(every["clock_s"].max())],
        "minimum": 0.0 if every["target"].min() >= 0 and columns["reading"] != "state" else None,
        "input_ranges": [[float(f"{values.min():.4g}"), float(f"{values.max():.4g}")] for values in inputs],
        "models": models,
    }
    first, last = (pd.Timestamp(seconds, unit="s").date() for seconds in spec["trained_clock_s"])
    about = (
        f"{len(every)} hours of `{args.log.name}`, {first} to {last}, with seed {args.seed}. Learners were fitted on "
        "the first three quarters, weighed and scored on the last, then fitted again on all. The hybrid's weights come "
        "from the hours that score it, so its figures are a little hopeful."
    )
    limits = "It knows this building only, as it was used then. Its intervals assume that the inputs are right."
    card = {"Data": "\n\n".join([about, *(f"- {warning}" for warning in warnings)]), **sections, "Limits": limits}
    files["forecast.json"] = json.dumps(spec, indent=1).encode()
    keys = {"takes": "table", "runner": "energy"}
    plugin.write_plugin(args.out, name, summary, keys, plugin.model_card(name, summary, card), files)
    print(f"\nWrote the plugin {name}. Run it with: fanlight predict {args.log} --plugin {args.out} --out forecast.csv")


def features(args: argparse.Namespace) -> tuple[dict[str, Any], dict[str, Hours], list[str]]:
    """The columns that `fanlight` chose, its features for each horizon and the baseline, and its warnings."""
    given = {key: getattr(args, key) for key in ["time", "timezone", "target", "reading", "inputs", "past_inputs"]}
    setting = "--set=features=" + json.dumps({"columns": given, "horizons_h": args.horizons})
    tables = {}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "log.csv")
        warnings = host.predict(args, args.log, out, "--plugin=energy", setting)
        request = json.loads(out.with_suffix(".request.json").read_text(encoding="utf-8"))
        for horizon_h in [*request["horizons_h"], None]:
            label = f"{horizon_h}h" if horizon_h else "baseline"
            table = pd.read_csv(out.with_suffix(f".{label}.csv"))
            if len(table) < MIN_HOURS:
                raise InputError(
                    f"{args.log}: only {len(table)} hours are sound and complete; {MIN_HOURS} is the least"
                )
            tables[label] = Hours(horizon_h, request["columns"]["reading"] == "state", table)
    return request["columns"], tables, warnings


def describe(columns: dict[str, Any]) -> str:
    sources = ["its own past", "the calendar", *columns["inputs"], *(f"past {name}" for name in columns["past_inputs"])]
    return f"Forecasts {columns['target']} (read as {columns['reading']}) from {', '.join(sources)}."


def score_table(trained: Forecaster, is_state: bool) -> str:
    shown = {"rmse": "RMSE", "mbe": "Bias", "r2": "R2"}
    if not is_state:
        shown = {"rmse": "RMSE", "cv_rmse": "CV(RMSE) %", "nmbe": "NMBE %", "mape": "MAPE %", "r2": "R2"}
    rows: list[list[object]] = [
        [name, f"{trained.weights[name]:.2f}" if name in trained.weights else "", *(each[key] for key in shown)]
        for name, each in trained.scores.items()
    ]
    limits: list[list[object]] = (
        [] if is_state else [["ASHRAE Guideline 14, hourly", "", "", "30", "-10 to 10", "", ""]]
    )
    return plugin.markdown_table(["Learner", "Weight", *shown.values()], rows + limits)
