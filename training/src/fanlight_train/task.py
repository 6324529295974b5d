"""What is to be predicted from what, and the plugin that a fitted model becomes."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from fanlight_train import data as datasets
from fanlight_train import export, light, plugin, sensitivity
from fanlight_train.data import Data
from fanlight_train.learners import Array, Model
from fanlight_train.scores import Z_90, scores
from fanlight_train.splits import Split, split

#: The unit and greatest value of each metric of a sensor. None is below 0.
METRICS = {
    "df": ("%", None),
    "da": ("%", 100),
    "cda": ("%", 100),
    "udi": ("%", 100),
    "glare": ("%", 100),
    "sun_hours": ("h", 8760),
    "mean_lux": ("lx", None),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    datasets.add_arguments(parser)
    plugin.add_id(parser)
    parser.add_argument("--group", type=datasets.names, help="the columns to split by; by default building,climate")


@dataclass
class Task:
    data: Data
    features: list[str]
    targets: list[str]
    split: Split
    seed: int
    #: The inputs of the model that is being tuned, whose ranges still hold.
    base_inputs: Sequence[Mapping[str, Any]] = ()

    @staticmethod
    def of(data: Data, targets: list[str], features: list[str] | None, group: list[str] | None, seed: int) -> Task:
        if targets == light.TARGETS:
            light.drop_unlit(data)
        features = data.choose_features(features, targets)
        return Task(data, features, targets, split(data, group, seed), seed)

    @property
    def is_light(self) -> bool:
        return self.targets == light.TARGETS

    def xy(self, rows: Array) -> tuple[Array, Array]:
        return self.data.numbers(self.features, rows), self.data.numbers(self.targets, rows)

    def scores(self, model: Model | None, rows: Array) -> dict[str, float]:
        """Of the first target, or of all light. Without a model: of the probes alone, or of the training mean."""
        rows = rows[:: max(1, len(rows) // 50_000)]
        x, y = self.xy(rows)
        if not self.is_light:
            mean = self.data.numbers(self.targets[:1], self.split.train).mean()
            return scores(y[:, 0], model.predict(x)[:, 0] if model else np.full(len(y), mean))
        estimate = self.data.numbers(["probe_total"], rows)[:, 0]
        found = light.total(self.data, rows, model.predict(x)) if model else 0.0
        return scores(100 * np.exp(estimate + light.total(self.data, rows, y)), 100 * np.exp(estimate + found))

    def score_table(self, models: Mapping[str, Model]) -> str:
        named: dict[str, Model | None] = {**models, "(probes alone)" if self.is_light else "(mean)": None}
        found = {name: self.scores(model, self.split.test) for name, model in named.items()}
        header = ["Model", *(name.upper() for name in next(iter(found.values())))]
        what = "all light, in percent of that outdoors" if self.is_light else f"`{self.targets[0]}`"
        table = plugin.markdown_table(header, [[name, *each.values()] for name, each in found.items()])
        return f"Scores of {what}, on the test rows.\n\n{table}"

    def inputs(self) -> list[dict[str, Any]]:
        """Each feature with the range that was trained on, widened by a tenth."""
        inputs: list[dict[str, Any]] = []
        for name in self.features:
            values = self.data.numbers([name], self.split.train)
            low, high = float(values.min()), float(values.max())
            margin = 0.1 * (high - low) + 1e-3 * abs(high) + 1e-6
            inputs.append(
                {"name": name, "minimum": float(f"{low - margin:.5g}"), "maximum": float(f"{high + margin:.5g}")}
            )
        for own, base in zip(inputs, self.base_inputs):
            own["minimum"] = min(own["minimum"], base.get("minimum", -np.inf))
            own["maximum"] = max(own["maximum"], base.get("maximum", np.inf))
        return inputs

    def outputs(self) -> list[dict[str, Any]]:
        if self.is_light:
            error = {"name": light.ERROR, "unit": "1", "minimum": light.LEAST_ERROR}
            return [*({"name": name, "unit": "1"} for name in self.targets), error]
        outputs = []
        for name in self.targets:
            unit, maximum = METRICS.get(name, ("1", None))
            # `fanlight predict` appends its columns to a table that may hold the measured ones.
            output: dict[str, Any] = {"name": name if self.data.recipe else f"{name}_predicted", "unit": unit}
            if self.data.rows[name].min() >= 0:
                output["minimum"] = 0
            outputs.append(output | ({"maximum": maximum} if maximum and self.data.recipe else {}))
        return outputs

    def describe_data(self) -> str:
        split, rows, recipe = self.split, self.data.rows, self.data.recipe
        parts = {"Training": split.train, "Validation": split.validation, "Test": split.test}
        groups = [name for name in datasets.GROUPS if name in rows]
        counts = [[name, len(part), *(rows[g].iloc[part].nunique() for g in groups)] for name, part in parts.items()]
        table = plugin.markdown_table(["Set", "Rows", *(f"{group.title()}s" for group in groups)], counts)
        source = f"A dataset labelled by {recipe['labelled_by']}" if recipe else f"`{self.data.path.name}`"
        return f"{source}, split by {split.by} with seed {self.seed}.\n\n{table}"

    def write(
        self,
        folder: Path,
        name: str,
        summary: str,
        proto: onnx.ModelProto,
        sections: Mapping[str, str],
        outputs: list[dict[str, Any]] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        """Writes the plugin. By default its outputs are the targets."""
        source, takes = ("features", "scene") if self.data.recipe else ("columns", "rows")
        model = {"file": plugin.MODEL, "source": source, "inputs": self.inputs(), "outputs": outputs or self.outputs()}
        needs_weather = bool(self.data.recipe) and not self.is_light and self.targets != ["df"]
        needs_weather |= any(feature in self.data.recipe.get("climate_features", []) for feature in self.features)
        keys = {"takes": takes, "needs_weather": needs_weather, "model": model}
        limits = "Its answers are estimates. It is valid within the range of each input in `plugin.toml`: outside it, "
        limits += "a room is handed to the ray tracer." if self.data.recipe else "a row is flagged."
        inputs = ", ".join(f"`{feature}`" for feature in self.features)
        card = plugin.model_card(
            name, summary, {"Data": self.describe_data(), **sections, "Inputs": inputs, "Limits": limits}
        )
        plugin.write_plugin(
            folder, name, summary, keys, card, {plugin.MODEL: proto.SerializeToString(), **(files or {})}
        )
        print(f"Wrote the plugin {name} to {folder}")

    def write_regressor(self, folder: Path, name: str, kind: str, model: Model, ranking: str) -> None:
        """Adds a measure of error to `model`, exports it, and writes it with its sensitivity plot."""
        x, y = self.xy(self.split.test)
        if self.is_light:
            model = light.with_error(model, self.data, self.features, self.split.validation, self.seed)
            found = model.predict(x)
            misses = np.abs(light.total(self.data, self.split.test, y - found[:, :-1]))
            covered = np.mean(misses <= Z_90 * np.maximum(found[:, -1], light.LEAST_ERROR))
            interval = f"`{light.ERROR}` is each answer's relative standard error. Its 90% interval"
        else:
            known, truth = self.xy(self.split.validation)
            half = np.quantile(np.abs(model.predict(known) - truth)[:, 0], 0.9)
            covered = np.mean(np.abs(model.predict(x) - y)[:, 0] <= half)
            interval = f"The 90% interval of `{self.targets[0]}`, {half:.3g} to each side,"
        shown = int(self.is_light)
        picture = sensitivity.plot(model, x, y, self.features, (shown, self.targets[shown]), self.seed)
        sections = {
            "Accuracy": f"{ranking}\n\n{interval} covers {covered:.1%} of the test rows.",
            "Sensitivity": "![The importance and effect of the chief features](sensitivity.png)",
        }
        summary = f"Predicts {'daylight' if self.is_light else ', '.join(self.targets)} with {kind}."
        self.write(folder, name, summary, export.to_onnx(model, x), sections, files={"sensitivity.png": picture})


def geometric_features(data: Data) -> list[str]:
    """The features that do not depend on the weather: a model of light must hold in any."""
    return [name for name in data.features if name not in data.recipe.get("climate_features", [])]
