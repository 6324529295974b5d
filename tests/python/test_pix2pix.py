"""Image models from end to end: anyone's generator against onnxruntime, and training the compact one."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import torch
import unet
from matplotlib.image import imread
from scipy.ndimage import map_coordinates
from trainer import fanlight

ROOT = Path(__file__).resolve().parents[2]
OFFICE = [ROOT / "examples/office.ifc", "--weather", ROOT / "examples/greensboro.epw"]


def test_a_standard_generator_matches_onnxruntime(tmp_path):
    unet.write_plugin(tmp_path / "unet", width=8, options='colour_map = "grey"\nheights = "difference"')
    fanlight("analyze", *OFFICE, "--plugin", tmp_path / "unet", "--no-fallback", "--north", 0, "--out", tmp_path)
    label, result = (imread(tmp_path / f"floor-1-{name}.png") for name in ("label", "result"))
    session = onnxruntime.InferenceSession(tmp_path / "unet/model.onnx")
    colours = session.run(None, {session.get_inputs()[0].name: (2 * label - 1).transpose(2, 0, 1)[None]})[0][0]
    is_floor = (result[..., 0] > 0) & (result[..., 0] < 1)
    expected = (colours.mean(0)[is_floor] + 1) / 2
    assert is_floor.sum() > 200 and expected.std() > 0.02
    np.testing.assert_allclose(result[is_floor, 0], expected, atol=0.6 / 255)

    # The rooms lie in the middle of the image, from a pixel's corner at their top left.
    rooms = [found["room"] for found in json.loads((tmp_path / "result.json").read_text())["rooms"]]
    corners = np.concatenate([floor["boundary_m"] for room in rooms for floor in room["floors"]])
    corners = corners[corners[:, 2] < 1, :2] * [2, -2]
    start = (512 - np.ceil(np.ptp(corners, axis=0) - 0.01)) // 2
    sensors = pd.read_csv(tmp_path / "sensors.csv").query("z < 2")
    places = (sensors[["x", "y"]].to_numpy() * [2, -2] - corners.min(0) + start - 0.5)[:, ::-1].T
    is_clear = map_coordinates(is_floor.astype(float), places, order=1) > 0.999
    wanted = map_coordinates(50 * (colours.mean(0) + 1), places, order=1)
    assert is_clear.mean() > 0.8
    np.testing.assert_allclose(sensors.da[is_clear], wanted[is_clear], atol=0.3)


def test_training_resumes_and_gives_a_plugin(tmp_path, monkeypatch):
    fanlight("dataset", "--images", "--count", 5, "--use", "home", "--error-scale", 4, "--out", tmp_path / "data")
    assert imread(tmp_path / "data/test/000004-1.png").shape == (512, 1024, 3)
    monkeypatch.setattr(sys, "path", [str(ROOT / "training/src"), *sys.path])
    from fanlight_train import cli
    from fanlight_train.pix2pix import train

    def run(out):
        options = ["--out", str(tmp_path / out), "--steps", "6", "--batch", "2", "--device", "cpu"]
        assert cli.main(["pix2pix", str(tmp_path / "data"), *options]) == 0
        return onnx.load(tmp_path / out / "model.onnx").graph.initializer

    def save_or_stop(state, path, save=torch.save):
        if state["step"] > 3:
            raise KeyboardInterrupt
        save(state, path)

    monkeypatch.setattr(train, "CHECKPOINT_STEPS", 3)
    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(torch, "save", save_or_stop)
        run("broken")
    assert torch.load(tmp_path / "broken/checkpoint.pt")["step"] == 3
    assert run("broken") == run("whole")
    fanlight("plugin", "validate", tmp_path / "whole")
    fanlight("analyze", *OFFICE, "--plugin", tmp_path / "whole", "--out", tmp_path)
    assert (pd.read_csv(tmp_path / "sensors.csv").plugin == "my-pix2pix").mean() > 0.5
