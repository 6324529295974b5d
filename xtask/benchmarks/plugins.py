"""Forests against onnxruntime on one thread, and the cost of running a plugin in the worker."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import onnxmltools
import onnxruntime
import xgboost
from _cpu import cpu_s
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestRegressor

ROOT = Path(__file__).resolve().parents[2]
ROWS, FEATURES, RUNS = 10_000, 40, 30


def build(*arguments: str) -> str:
    """The last shared library that Cargo makes."""
    command = [os.environ.get("CARGO", "cargo"), "rustc", "--release", "--message-format=json", *arguments]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return str([message for message in map(json.loads, lines) if "filenames" in message][-1]["filenames"][0])


def forests(fanlight: str, folder: Path) -> None:
    timer = Path(fanlight).parent / "examples/time_rows"
    rng = np.random.default_rng(0)
    x, rows = (rng.normal(size=(count, FEATURES)).astype(np.float32) for count in (4000, ROWS))
    y = np.sin(x[:, :10]).sum(axis=1) + x[:, 11] * x[:, 12] + rng.normal(scale=0.3, size=len(x))
    types = [("X", FloatTensorType([None, FEATURES]))]
    shallow, deep = (RandomForestRegressor(max_depth=depth, max_features=6, random_state=0) for depth in (12, None))
    boosted, light = xgboost.XGBRegressor(n_jobs=1), lightgbm.LGBMRegressor(n_jobs=1, verbose=-1)
    models = {
        "Random forest, depth 12": to_onnx(shallow.fit(x, y), x[:1]),
        "Random forest, fully grown": to_onnx(deep.fit(x, y), x[:1]),
        "XGBoost": onnxmltools.convert_xgboost(boosted.fit(x, y), initial_types=types),
        "LightGBM": onnxmltools.convert_lightgbm(light.fit(x, y), initial_types=types),
    }
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    rows.tofile(folder / "rows")
    print(f"100 trees, {ROWS} rows of {FEATURES}; onnxruntime {onnxruntime.__version__}; mean CPU time of {RUNS} runs")
    for name, model in models.items():
        (folder / "model.onnx").write_bytes(model.SerializeToString())
        session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        run = partial(session.run, None, {"X": rows})
        run()
        theirs_s = timeit.timeit(run, timer=time.process_time, number=RUNS) / RUNS
        command = [timer, *(str(folder / file) for file in ("model.onnx", "rows", "out"))]
        ours_s = (cpu_s(*command, RUNS + 1) - cpu_s(*command, 1)) / RUNS
        gap = np.abs(np.fromfile(folder / "out", np.float32) - run()[0].ravel()).max()
        print(
            f"{name:27} {ours_s * 1e3:5.1f} ms against {theirs_s * 1e3:5.1f}: {theirs_s / ours_s:4.1f}x, gap {gap:.0e}"
        )


def worker(fanlight: str, folder: Path) -> None:
    subprocess.run(["make", "-s", "-C", ROOT / "examples/plugins/sun-hours"], check=True)
    plugins = {
        "raytrace": build("-p", "fanlight-raytrace", "--crate-type", "cdylib", "--features", "export"),
        "sun-hours": str(ROOT / "examples/plugins/sun-hours"),
    }
    building, weather = ROOT / "examples/office.ifc", ROOT / "examples/greensboro.epw"
    for name, plugin in plugins.items():
        command = [fanlight, "analyze", str(building), "--weather", str(weather), "--grid", "0.117"]
        command += ["--plugin", plugin, "--out", str(folder / "result")]
        pairs = [[cpu_s(*command, FANLIGHT_IN_PROCESS=flag) for flag in "01"] for _ in range(9)]
        apart_s, within_s = (statistics.median(times) for times in zip(*pairs))
        sensors = len((folder / "result/sensors.csv").read_text().splitlines()) - 1
        print(f"{name}, {sensors} sensors: {apart_s:.3f} CPU-s in the worker, {within_s:.3f} in process", end=": ")
        print(f"{statistics.median(apart / within for apart, within in pairs) - 1:+.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    fanlight = parser.parse_args().fanlight
    with tempfile.TemporaryDirectory() as scratch:
        forests(fanlight, Path(scratch))
        worker(fanlight, Path(scratch))
