"""Scores the energy plugin on held-out data, against gradient boosting and persistence.

DATA holds `meters/*.csv` (timestamp, kwh, temp_c, other weather), `belgium-house-hourly.csv` and `enb2012.csv`.
Each log's first three quarters train; the rest is scored.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

ROOT = Path(__file__).resolve().parents[2]


def train(fanlight: str, *arguments: object) -> str:
    environment = os.environ | {"FANLIGHT": fanlight, "PYTHONPATH": str(ROOT / "training/src")}
    command = [sys.executable, "-m", "fanlight_train", *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout


def forecast(fanlight: str, log: Path, work: Path, *options: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The log, the same with forecasts, and which rows are for the test."""
    rows = pd.read_csv(log, index_col=0, parse_dates=True)
    is_test = pd.Series(np.arange(len(rows)) >= len(rows) * 3 // 4, rows.index)
    rows[~is_test].to_csv(work / "train.csv")
    train(fanlight, "energy", work / "train.csv", "--out", work / "model", *options)
    command = [fanlight, "predict", str(log), "--plugin", str(work / "model"), "--out", str(work / "out.csv")]
    subprocess.run(command, check=True, capture_output=True)
    return rows, pd.read_csv(work / "out.csv", index_col=0, parse_dates=True), is_test


def rmse(errors: pd.Series) -> float:
    return float(np.mean(errors.to_numpy() ** 2) ** 0.5)


def inside(truth: pd.Series, lower: pd.Series, upper: pd.Series) -> str:
    return f"{((lower <= truth) & (truth <= upper)).mean():.0%}"


def peer_features(rows: pd.DataFrame) -> pd.DataFrame:
    x = rows.drop(columns="kwh").interpolate(limit=6)
    x["hour"], x["weekday"] = rows.index.hour, rows.index.day_of_week
    x["mean_temp"], x["temp_before"] = x["temp_c"].rolling(24, min_periods=12).mean(), x["temp_c"].shift(24)
    for hours in (24, 25, 48, 72, 168, 336):
        x[f"lag_{hours}"] = rows["kwh"].shift(hours)
    for hours in (24, 168):
        x[f"mean_{hours}"] = x["lag_24"].rolling(hours, min_periods=hours // 2).mean()
    return x


def meters(fanlight: str, data: Path, work: Path) -> None:
    print("| Meter | Hours | Boosting | Fanlight | Change | NMBE % | Hours inside | Days inside | Peaks inside |")
    print("|---" * 9 + "|")
    changes = []
    for log in sorted((data / "meters").glob("*.csv")):
        rows, found, is_test = forecast(fanlight, log, work, "--horizons=24")
        x, y = peer_features(rows), rows["kwh"]
        is_whole = y.notna() & x["temp_c"].notna()
        fits, scored = is_whole & ~is_test, is_whole & is_test & x["lag_168"].notna()
        peer = HistGradientBoostingRegressor(early_stopping=False, random_state=0).fit(x[fits], y[fits])
        truth, found = y[scored], found[scored]
        errors = found["forecast_24h"] - truth
        theirs, ours = (100 * rmse(each) / truth.mean() for each in (peer.predict(x[scored]) - truth, errors))
        changes.append(ours / theirs - 1)
        days = pd.read_csv(work / "out.daily.csv", index_col=0, parse_dates=True)[truth.index[0] :].dropna()
        print(
            f"| {log.stem} | {len(truth)} | {theirs:.1f} | {ours:.1f} | {changes[-1]:+.1%} "
            f"| {100 * errors.mean() / truth.mean():.1f} | {inside(truth, found['lower_24h'], found['upper_24h'])} "
            f"| {inside(days['measured'], days['lower'], days['upper'])} "
            f"| {inside(days['measured_peak'], days['peak_lower'], days['peak_upper'])} |",
            flush=True,
        )
    print(
        f"\nLower on {sum(change < 0 for change in changes)} of {len(changes)}; mean change {np.mean(changes):+.1%}\n"
    )


def indoors(fanlight: str, data: Path, work: Path) -> None:
    print("| Column | Hours ahead | Persistence RMSE | Fanlight RMSE | Inside |\n" + "|---" * 5 + "|")
    for target, other in (("T1", "RH_1"), ("RH_1", "T1")):
        log = data / "belgium-house-hourly.csv"
        rows, found, is_test = forecast(fanlight, log, work, f"--target={target}", f"--past-inputs={other}")
        for hours in (1, 3, 6, 24):
            held = rows[target].shift(hours)
            scored = is_test & rows[target].notna() & held.notna()
            truth = rows[target][scored]
            value, lower, upper = (found[f"{name}_{hours}h"][scored] for name in ("forecast", "lower", "upper"))
            theirs, ours = rmse(held[scored] - truth), rmse(value - truth)
            print(f"| {target} | {hours} | {theirs:.3f} | {ours:.3f} | {inside(truth, lower, upper)} |")
    print()


def designs(fanlight: str, data: Path, work: Path) -> None:
    print(train(fanlight, "loads", data / "enb2012.csv", "--target=y1,y2", "--family=x1", "--out", work / "loads"))


def main() -> None:
    parts = {part.__name__: part for part in (meters, indoors, designs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/tables/energy")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    if not args.data.is_dir():
        print(f"skipped: no {args.data}")
        return
    for name in [args.only] if args.only else parts:
        with tempfile.TemporaryDirectory() as work:
            parts[name](args.fanlight, args.data, Path(work))


if __name__ == "__main__":
    main()
