"""Plots error against CPU time for the tabular predictors and the ray tracer, on buildings that none was trained on.

The truth is the ray tracer at a third of its usual error. Time is that of the whole `fanlight evaluate` process on one
thread, so it counts making each building and its sky, loading the model, and deriving the metrics.
"""

from __future__ import annotations

import argparse
import csv
import shutil
import subprocess
import tempfile
from pathlib import Path

import onnx
from _cpu import cpu_s
from matplotlib.figure import Figure

#: The shipped models were trained with seed 1, and their intervals were set on seed 2.
SEED = 3
PREDICTOR_SCALES = (2.0, 1.0, 0.5)
#: A plugin that leaves the probes' light as it is, to show what the models add.
PROBES_MANIFEST = """format_version = 1
id = "probes"
version = "1.0.0"
takes = "scene"
[model]
file = "model.onnx"
source = "features"
inputs = [{ name = "probe_total" }]
outputs = [{ name = "light_reflected", unit = "1" }]
"""
PROBES_MODEL = """<ir_version: 8, opset_import: ["": 17]>
zero (float[rows, 1] x) => (float[rows, 1] y) { y = Sub(x, x) }"""


def evaluate(fanlight: str, dataset: Path, plugin: str, scale: float) -> tuple[float, dict[str, dict[str, str]]]:
    """CPU microseconds a sensor, the least of two runs, and each metric's scores."""
    out = dataset.parent / "scores"
    command = [fanlight, "evaluate", dataset, "--plugin", plugin, "--error-scale", scale, "--threads", 1, "--out", out]
    least_s = min(cpu_s(*command) for _ in range(2))
    scores = {row["metric"]: row for row in csv.DictReader((out / "scores.csv").read_text().splitlines())}
    return 1e6 * least_s / float(scores["da"]["count"]), scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fanlight", default=shutil.which("fanlight"))
    parser.add_argument("--count", default="36", help="of buildings")
    parser.add_argument("--weather", help="a folder of weather files; by default, synthetic climates")
    parser.add_argument("--plot", type=Path, default=Path(tempfile.gettempdir(), "error-against-cpu.png"))
    args = parser.parse_args()
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, 2)
    print("| Plugin | Error scale | CPU µs a sensor | DA | Room DA | DF % | Coverage: DF | DA | UDI | Mean lux |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as work:
        dataset, probes = Path(work, "dataset"), Path(work, "probes")
        weather = ["--weather", args.weather] if args.weather else []
        options = ["--count", args.count, "--seed", str(SEED), "--error-scale", "0.33", *weather]
        subprocess.run([args.fanlight, "dataset", "--out", str(dataset), *options], check=True, capture_output=True)
        probes.mkdir()
        (probes / "plugin.toml").write_text(PROBES_MANIFEST)
        onnx.save(onnx.parser.parse_model(PROBES_MODEL), probes / "model.onnx")
        plugins = {plugin: PREDICTOR_SCALES for plugin in ("tabular", "tabular-forest", str(probes))}
        for plugin, scales in {**plugins, "raytrace": (30.0, 4.0, 2.0, 1.0)}.items():
            name, points = Path(plugin).name, []
            for scale in scales:
                cpu_us, scores = evaluate(args.fanlight, dataset, plugin, scale)
                errors = [float(scores["da"]["mae"]), float(scores["room_da"]["mae"]), float(scores["df"]["rer"])]
                covered = [scores[metric]["coverage"][:4] for metric in ("df", "da", "udi", "mean_lux")]
                cells = [name, f"{scale:g}", f"{cpu_us:.0f}", *(f"{error:.2f}" for error in errors), *covered]
                print(f"| {' | '.join(cells)} |", flush=True)
                points.append((cpu_us, errors[0], errors[2]))
            times, *series = zip(*points)
            for axes, values in zip(panels, series):
                axes.plot(times, values, "o-", label="probes alone" if name == "probes" else name)
    for axes, label in zip(panels, ("Mean error of DA (points)", "Error of DF (%)")):
        axes.set(xscale="log", xlabel="CPU time a sensor (µs)", ylabel=label, ylim=(0, None))
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.set_xticks([20, 50, 100, 200, 500, 1000][: 4 + (axes.get_xlim()[1] > 400) * 2])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].legend()
    figure.savefig(args.plot, dpi=90)


if __name__ == "__main__":
    main()
