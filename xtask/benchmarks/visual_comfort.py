"""Times `fanlight predict --plugin visual-comfort` against pandas with scikit-learn, file to file."""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _cpu import cpu_s
from sklearn.tree import DecisionTreeRegressor

LATITUDE, LONGITUDE, ZONE = 50.45, 3.95, "Europe/Brussels"
WEIGHTS = np.array([0.05, 0.1, 0.15, 0.2, 0.25])


def write_log(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    times = pd.date_range("2022-01-01", periods=rows, freq="min", tz=ZONE).tz_localize(None)
    columns = {
        "time": times,
        "lux": random.gamma(1.2, 350, rows).round(1),
        "temp_c": random.normal(21, 2, rows).round(2),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def peer_tree() -> DecisionTreeRegressor:
    w, lux = (each.ravel() for each in np.meshgrid(WEIGHTS, np.arange(2001.0)))
    vc = np.clip(w * (5.87e-5 * lux + 0.16) + (1 - w) * (-2e-6 * lux**2 + 0.008 * lux - 3.157), -3, 3)
    return DecisionTreeRegressor(max_leaf_nodes=2000, random_state=0).fit(np.column_stack([w, lux]), vc)


def peer(tree: DecisionTreeRegressor, log: Path, out: Path) -> pd.DataFrame:
    """With Spencer's series for the sun, which is about the cheapest way to find it."""
    rows = pd.read_csv(log)
    utc = (
        pd.DatetimeIndex(pd.to_datetime(rows["time"], format="ISO8601"))
        .tz_localize(ZONE, ambiguous="infer")
        .tz_convert("UTC")
    )
    hour = utc.hour.to_numpy() + utc.minute.to_numpy() / 60
    g = 2 * np.pi / 365 * (utc.day_of_year.to_numpy() - 1 + (hour - 12) / 24)
    sin, cos, sin2, cos2 = np.sin(g), np.cos(g), np.sin(2 * g), np.cos(2 * g)
    declination = 0.006918 - 0.399912 * cos + 0.070257 * sin - 0.006758 * cos2 + 0.000907 * sin2
    ahead = 0.000075 + 0.001868 * cos - 0.032077 * sin - 0.014615 * cos2 - 0.040849 * sin2
    angle, latitude = np.radians(15 * (hour - 12) + LONGITUDE) + ahead, np.radians(LATITUDE)
    up = np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.cos(angle)
    rows["w"] = WEIGHTS[np.digitize(up, np.sin(np.radians([-18, -12, -6, -0.833])))]
    rows["vc"] = tree.predict(np.column_stack([rows["w"], rows["lux"].clip(0, 2000)])).round(4)
    rows.to_csv(out, index=False)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    tree = peer_tree()
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder, "log.csv"), Path(folder, "out.csv")
        write_log(log, args.rows)
        settings = [f"--set=latitude={LATITUDE}", f"--set=longitude={LONGITUDE}", f"--set=timezone={ZONE}"]
        command = [args.fanlight, "predict", str(log), "--plugin=visual-comfort", *settings, "--out", str(out)]
        theirs, ours = [], []
        for _ in range(3):
            start = time.process_time()
            expected = peer(tree, log, out)
            theirs.append(time.process_time() - start)
            ours.append(cpu_s(*command))
        found = pd.read_csv(out)
    print(f"{args.rows} rows, best of 3, CPU seconds; Python's start, imports and training are not counted")
    print(f"pandas {min(theirs):.2f}, fanlight {min(ours):.2f}: {min(theirs) / min(ours):.1f} times as fast")
    print(f"the same w in {(found['w'] == expected['w']).mean():.1%} of rows")
    print(f"RMS difference in vc {((found['vc'] - expected['vc']) ** 2).mean() ** 0.5:.4f}")


if __name__ == "__main__":
    main()
