"""Measures sweeps: screening against Radiance, the best designs that it finds, and two workers against one.

The workers need the `fanlight` Python package with its `cluster` extra.
"""

from __future__ import annotations

import argparse
import csv
import importlib
import json
import shutil
import tempfile
import time
from pathlib import Path

import _rooms as rooms
import radiance
from _cpu import cpu_s

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PARTS = ("speed", "best", "workers")


def write_sweep(work: Path, model: Path, **keys: object) -> Path:
    """The example sweep with another model, and these keys set."""
    keys = {"models": [str(model)], "weather": str(radiance.WEATHER), **keys}
    lines = [line for line in (EXAMPLES / "sweep.toml").read_text().splitlines() if line.split(" ")[0] not in keys]
    path = Path(tempfile.mkdtemp(dir=work), "sweep.toml")
    path.write_text("\n".join([*(f"{key} = {json.dumps(value)}" for key, value in keys.items()), *lines]))
    return path


def run(fanlight: str, sweep: Path) -> tuple[float, list[dict[str, str]]]:
    """The CPU seconds of the whole process, and its results."""
    seconds = cpu_s(fanlight, "sweep", sweep, "--out", sweep.parent)
    with (sweep.parent / "results.csv").open(encoding="utf-8") as file:
        return seconds, list(csv.DictReader(file))


def speed(fanlight: str, work: Path, models: list[Path]) -> None:
    print("| Model | Sensors | Designs a CPU-second | Radiance | Ratio |\n|---|---|---|---|---|")
    for model in models:
        sweep = write_sweep(work, model, verify=0)
        seconds, rows = run(fanlight, sweep)
        folder = sweep.parent / "radiance"
        points = radiance.export(fanlight, sweep.parent / "best.json", folder)
        ours, theirs = len(rows) / seconds, 1 / radiance.timed_s(folder, points)[0]
        print(f"| {model.stem} | {len(points)} | {ours:.0f} | {theirs:.2f} | {ours / theirs:.0f} |", flush=True)


def best(fanlight: str, work: Path, models: list[Path]) -> None:
    print("| Model | Found of the best ten | Verified | CPU s | CPU s with raytrace alone |\n|---|---|---|---|---|")
    for model in models:
        (seconds, screened), (full_seconds, solved) = (
            run(fanlight, write_sweep(work, model, plugin=plugin)) for plugin in ("tabular", "raytrace")
        )
        found, truth = (
            {row["design"] for row in rows if row["rank"] and int(row["rank"]) <= 10} for rows in (screened, solved)
        )
        verified = sum(row["status"] == "verified" for row in screened)
        print(f"| {model.stem} | {len(found & truth)} | {verified} | {seconds:.1f} | {full_seconds:.1f} |", flush=True)


def workers(fanlight: str, work: Path, designs: int) -> None:
    times = []
    for count in (1, 2) * 3:
        sweep = write_sweep(work, EXAMPLES / "room.json", designs=designs)
        with importlib.import_module("fanlight.cluster").connect(workers=count, executable=fanlight) as cluster:
            start = time.perf_counter()
            cluster.sweep(sweep, sweep.parent)
            times.append(time.perf_counter() - start)
    seconds = min(times[::2]), min(times[1::2])
    print("| Designs | One worker, s | Two workers, s | Ratio |\n|---|---|---|---|")
    print(f"| {designs} | {seconds[0]:.1f} | {seconds[1]:.1f} | {seconds[0] / seconds[1]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fanlight", default=shutil.which("fanlight"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--rooms", nargs="*", choices=rooms.KINDS, default=["side-lit", "street"], help="beside the example"
    )
    parser.add_argument("--designs", type=int, default=5000, help="for the workers")
    arguments = parser.parse_args()
    fanlight = str(Path(arguments.fanlight).resolve())
    with tempfile.TemporaryDirectory() as folder:
        work, models = Path(folder), [EXAMPLES / "room.json"]
        for kind in arguments.rooms:
            models.append(work / f"{kind}.json")
            models[-1].write_text(json.dumps(rooms.generate(kind, seed=200 + rooms.KINDS.index(kind))))
        if "speed" in arguments.parts:
            speed(fanlight, work, models)
        if "best" in arguments.parts:
            best(fanlight, work, models)
        if "workers" in arguments.parts:
            workers(fanlight, work, arguments.designs)


if __name__ == "__main__":
    main()
