"""Train the compact image-to-image generator on the floors of `fanlight dataset --images`.

It writes an installable plugin with a model card. Run the same command again to go on after a break.
"""

from __future__ import annotations

import argparse
import io
import warnings
from pathlib import Path

import torch

from fanlight_train import InputError, plugin
from fanlight_train.pix2pix import card
from fanlight_train.pix2pix.floors import CROP, SPLITS, Dataset
from fanlight_train.pix2pix.networks import OUTPUTS, Finished, Generator
from fanlight_train.pix2pix.train import Recipe, train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="the folder that holds pairs.json")
    parser.add_argument("--more", type=Path, action="append", default=[], help="another dataset, all for training")
    parser.add_argument("--out", type=Path, required=True, help="the plugin's folder; the checkpoint is kept there")
    parser.add_argument("--id", default="my-pix2pix", help="the plugin's id")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--batch", type=int, default=128, help=f"squares of {CROP} pixels in each step")
    parser.add_argument("--adversarial", type=float, default=1.0, help="the critic's weight; 0 trains on L1 alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.is_available() else "cpu")


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    if min(args.steps, args.batch) < 1 or not args.adversarial >= 0 or not 0 <= args.seed < 2**31:
        raise InputError("--steps and --batch start at 1, and --adversarial and --seed at 0")
    if args.device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device")
    dataset = Dataset.open(args.dataset)
    counts = {split: len(dataset.paths(split)) for split in SPLITS}
    floors = [dataset.read(path) for path in dataset.paths("train")]
    for more in map(Dataset.open, args.more):
        if (more.channels, more.channels_version) != (dataset.channels, dataset.channels_version):
            raise InputError(f"{more.folder}: its channels are not those of {dataset.folder}")
        floors += [more.read(path) for split in SPLITS for path in more.paths(split)]
    recipe = Recipe(args.steps, args.batch, args.adversarial, args.seed)
    args.out.mkdir(parents=True, exist_ok=True)
    generator = train(floors, dataset.channels, recipe, args.out / "checkpoint.pt", torch.device(args.device))

    model = export(generator, len(dataset.channels))
    val, test = (card.predict(model, dataset, split) for split in ("val", "test"))
    rows = [(name, a, b) for (name, a), (_, b) in zip(card.scores(val), card.scores(test), strict=True)]
    table = plugin.markdown_table(
        ["Over floor pixels", f"{counts['val']} val floors", f"{counts['test']} test floors"], rows
    )
    summary = (
        f"A U-Net of {sum(weights.numel() for weights in generator.parameters()):,} weights, trained on "
        f"{len(floors)} floors for {recipe.steps} steps of {recipe.batch}, with an adversarial weight of "
        f"{recipe.adversarial:g} and seed {recipe.seed}. Its answers are estimates."
    )
    keys = {
        "version": "1.0.0",
        "takes": "scene",
        "model": {
            "file": plugin.MODEL,
            "source": "image",
            "inputs": [{"name": name} for name in dataset.channels],
            "outputs": [{"name": name, "unit": unit} for name, unit in OUTPUTS.items()],
            "options": {"channels_version": dataset.channels_version},
        },
    }
    text = plugin.model_card(name, summary, {"Scores": table, "Test floors": "![Four test floors](floors.png)"})
    description = "Estimates daylight for whole floors with an image-to-image network"
    files = {plugin.MODEL: model, "floors.png": card.figure(test, dataset)}
    plugin.write_plugin(args.out, name, description, keys, text, files)
    print(table)


def export(generator: Generator, channel_count: int) -> bytes:
    model, free = io.BytesIO(), {2: "height", 3: "width"}
    with warnings.catch_warnings():
        # The older exporter is deprecated, but needs no further packages.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            Finished(generator),
            (torch.zeros(1, channel_count, CROP, CROP),),
            model,  # type: ignore[arg-type]
            input_names=["channels"],
            output_names=["metrics"],
            dynamic_axes={"channels": free, "metrics": free},
            opset_version=17,
            dynamo=False,
        )
    return model.getvalue()
