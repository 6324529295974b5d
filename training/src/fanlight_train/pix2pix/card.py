"""Scores an exported generator on a split's floors, and draws some of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
import numpy as np
import onnxruntime
from matplotlib.figure import Figure
from matplotlib.image import imread
from numpy.typing import NDArray

from fanlight_train.pix2pix.floors import TARGETS, Dataset
from fanlight_train.pix2pix.networks import OUTPUTS, STRIDE
from fanlight_train.plugin import png

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Case:
    path: Path
    is_floor: NDArray[np.bool_]
    # By name. The sketch is the DA that the channels estimate by themselves.
    truth: dict[str, Plane]
    found: dict[str, Plane]

    def errors(self, found: str = "da", truth: str = "da") -> Plane:
        return (self.found[found] - self.truth[truth])[self.is_floor]

    def similarity(self, colours: str, found: str = "da") -> float:
        """100 less the mean distance between the floor pixels' colours, in percent of that from black to white."""
        ours, theirs = (mpl.colormaps[colours](da[self.is_floor] / 100) for da in (self.found[found], self.truth["da"]))
        return float(100 * (1 - np.linalg.norm(ours - theirs, axis=1).mean() / np.sqrt(3)))


def predict(model: bytes, dataset: Dataset, split: str) -> list[Case]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    cases = []
    for path in dataset.paths(split):
        channels, targets = np.split(dataset.read(path), [len(dataset.channels)])
        _, height, width = channels.shape
        padded = np.pad(channels, [(0, 0), (0, -height % STRIDE), (0, -width % STRIDE)])
        found = dict(zip(OUTPUTS, session.run(None, {"channels": padded[None]})[0][0, :, :height, :width], strict=True))
        found["sketch"] = 100 * channels[dataset.channels.index("da")]
        cases.append(Case(path, channels[0] > 0, dict(zip(TARGETS, targets, strict=True)), found))
    return cases


def scores(cases: Sequence[Case]) -> list[tuple[str, float]]:
    """Each but the worst and the coverage is a mean over floors."""

    def relative(case: Case, name: str) -> float:
        return float(100 * abs(case.errors(name, name)).sum() / max(case.truth[name].sum(), 1.0))

    by_floor = [
        {
            "Error of a floor's mean DA, points": abs(case.errors().mean()),
            "Error of a pixel's DA, points": abs(case.errors()).mean(),
            "Similarity in Viridis, %": case.similarity("viridis"),
            "Similarity in Turbo, %": case.similarity("turbo"),
            "Error of a pixel's cDA, points": abs(case.errors("cda", "cda")).mean(),
            "Error of a pixel's UDI, points": abs(case.errors("udi", "udi")).mean(),
            "Error of DF, % of its sum": relative(case, "df"),
            "Error of mean illuminance, % of its sum": relative(case, "mean_lux"),
            "Channels alone: error of a floor's mean DA, points": abs(case.errors("sketch").mean()),
            "Channels alone: error of a pixel's DA, points": abs(case.errors("sketch")).mean(),
        }
        for case in cases
    ]
    covered = np.concatenate([abs(case.errors()) <= 2 * case.found["da_error"][case.is_floor] for case in cases])
    return [
        *((name, float(np.mean([floor[name] for floor in by_floor]))) for name in by_floor[0]),
        ("Worst error of a floor's mean DA, points", max(float(abs(case.errors().mean())) for case in cases)),
        ("Pixels within twice `da_error` of the truth, %", float(100 * covered.mean())),
    ]


def figure(cases: Sequence[Case], dataset: Dataset) -> bytes:
    """Input, prediction and truth for the largest floor, and for those of median, high and highest pixel error."""
    ranked = sorted(cases, key=lambda case: float(abs(case.errors()).mean()))
    shown = {
        "Largest": max(cases, key=lambda case: int(case.is_floor.sum())),
        "Median": ranked[len(ranked) // 2],
        "95th percentile": ranked[len(ranked) * 95 // 100],
        "Worst": ranked[-1],
    }
    page = Figure(figsize=(11, 8.6), layout="constrained")
    grid = page.subplots(len(shown), 4, squeeze=False)
    for row, (title, case) in zip(grid, shown.items(), strict=True):
        pair = imread(dataset.folder / case.path.parent.name / f"{case.path.stem}.png")
        side = len(pair)
        margin = max(side // 2 - max(case.is_floor.shape) * 3 // 4 - 8, 0)
        row[0].imshow(pair[margin : side - margin, margin : side - margin], interpolation="nearest")
        row[0].set_ylabel(f"{title}\npixel error {abs(case.errors()).mean():.1f}")
        for axes, plane in zip(row[1:], (case.found["sketch"], case.found["da"], case.truth["da"]), strict=True):
            image = axes.imshow(np.where(case.is_floor, plane, np.nan), vmin=0, vmax=100, interpolation="nearest")
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[])
    for axes, title in zip(grid[0], ("Label, north up", "Input: the da channel", "Prediction", "Truth"), strict=True):
        axes.set_title(title)
    page.colorbar(image, ax=grid, label="Daylight autonomy, %", shrink=0.5)
    return png(page, dpi=80)
