"""Fine-tune a shipped or your own model on a few new cases.

A network's weights are moved. Any other model gets a linear correction.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import tomllib

from fanlight_train import InputError, data, export, learners, light, network, plugin, task
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Ensemble, Model

SHIPPED = {"tabular": "ann", "tabular-forest": "forest"}
#: Where an installed package has them, and where a checkout does.
SHIPPED_FOLDERS = [Path(__file__).parents[1] / "shipped", Path(__file__).parents[4] / "plugins/tabular/models"]


@dataclass(frozen=True)
class Exported:
    """The first `width` outputs of an ONNX model."""

    proto: onnx.ModelProto
    width: int

    def predict(self, x: Array) -> Array:
        return export.run(self.proto, x)[:, : self.width]

    def add_to(self, graph: Graph, x: str) -> str:
        return graph.op("Gather", graph.inline(self.proto, x), np.arange(self.width), axis=1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task.add_arguments(parser)
    parser.add_argument("--base", default="tabular", help="tabular (the default), tabular-forest or a plugin folder")
    parser.add_argument("--steps", type=int, default=400, help="of gradient descent")


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    folder = Path(args.base)
    if args.base in SHIPPED:
        folder = next(filter(Path.exists, SHIPPED_FOLDERS), SHIPPED_FOLDERS[0]) / SHIPPED[args.base]
    try:
        spec = tomllib.loads((folder / plugin.MANIFEST).read_text(encoding="utf-8"))["model"]
        features = [each["name"] for each in spec["inputs"]]
        targets = [each["name"].removesuffix("_predicted") for each in spec["outputs"] if each["name"] != light.ERROR]
    except (KeyError, ValueError) as error:
        raise InputError(f"{folder / plugin.MANIFEST}: not the manifest of an ONNX plugin: {error}") from error
    base = Exported(onnx.load(folder / spec["file"]), len(targets))
    job = task.Task.of(data.load(args), targets, features, args.group, args.seed)
    job.base_inputs = spec["inputs"]

    x, y = job.xy(job.split.train)
    tuned: Model
    if network.can_tune(base.proto):
        tuned = Exported(network.tune(base.proto, x, y, args.steps, args.seed), base.width)
    else:
        correction = learners.fit("linear", x, y - base.predict(x), args.seed, alpha=0.1 * len(x))
        tuned = Ensemble([base, correction], np.ones(2))
    ranking = job.score_table({"tuned": tuned, "before": base})
    print(ranking)
    job.write_regressor(args.out, name, f"a tuned copy of {Path(args.base).name}", tuned, ranking)
