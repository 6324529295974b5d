"""Times pix2pix on a 40 x 40 m floor among 24 neighbours, against onnxruntime on the standard generator alone.

Both run on one thread. Each figure is the least of its runs.
"""

from __future__ import annotations

import argparse
import itertools
import json
import random
import runpy
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from _cpu import cpu_s, output

ROOT = Path(__file__).resolve().parents[2]
WEATHER = ROOT / "examples/greensboro.epw"
SIDES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]


def write_block(folder: Path) -> tuple[Path, Path]:
    dice = random.Random(0)
    meshes = [
        {
            "id": f"{x},{y}",
            "role": "context" if x or y else "mass",
            "vertices_m": list(itertools.product((x, x + 40), (y, y + 40), (0, dice.uniform(12, 45)))),
            "triangles": [triangle for a, b, c, d in SIDES for triangle in ((a, b, c), (a, c, d))],
        }
        for x, y in itertools.product(range(-110, 111, 55), repeat=2)
    ]
    model, config = folder / "block.json", folder / "block.toml"
    model.write_text(json.dumps({"format_version": 1, "meshes": meshes}))
    config.write_text("[massing]\nstoreys = [3]\n")
    return model, config


def standard_generator_ms(folder: Path) -> float:
    runpy.run_path(str(ROOT / "tests/python/unet.py"))["write_plugin"](folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    times = []
    for _ in range(7):
        start = time.process_time()
        session.run(None, {session.get_inputs()[0].name: np.ones((1, 3, 512, 512), np.float32)})
        times.append(1e3 * (time.process_time() - start))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        model, config = write_block(work)
        timer = [Path(args.fanlight).parent / "examples/time_plugin", "pix2pix", model, WEATHER, config]
        runs = np.array([output(*timer).split() for _ in range(5)], float)
        analyze = [args.fanlight, "analyze", model, "--config", config, "--weather", WEATHER, "--threads", 1]
        peer = standard_generator_ms(work / "unet")
        rows = {
            "onnxruntime, standard generator alone": peer,
            "pix2pix: encoding, inference, decoding and images": runs[:, 2:].min(),
            "The same with loading and preparing the model": runs[:, :2].sum(1).min(),
            **{
                f"The whole `fanlight analyze`, {plugin}": min(
                    1e3 * cpu_s(*analyze, "--plugin", plugin, "--out", work / "out") for _ in range(3)
                )
                for plugin in ("pix2pix", "raytrace")
            },
        }
    for title, ms in rows.items():
        print(f"{title:52} {ms:8.1f} ms {ms / peer:7.3f} of the peer's time")


if __name__ == "__main__":
    main()
