"""Fits the inputs that plugin.toml names to its output, in a folder from `fanlight dataset`, and writes model.onnx."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import tomllib
from skl2onnx import to_onnx
from sklearn.linear_model import PoissonRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict

HERE = Path(__file__).parent

spec = tomllib.loads((HERE / "plugin.toml").read_text())["model"]
sensors = pd.concat(pd.read_parquet(part) for part in sorted(Path(sys.argv[1]).rglob("*.parquet")))
x = sensors[[column["name"] for column in spec["inputs"]]].to_numpy(np.float32)
y = sensors[spec["outputs"][0]["name"]].to_numpy()

model = PoissonRegressor(alpha=1e-4, max_iter=1000)
# Sensors of one building are alike, so only whole buildings make a fair test.
held_out = cross_val_predict(model, x, y, groups=sensors["building"], cv=GroupKFold(5))
print(f"mean error on held-out buildings: {np.abs(held_out - y).mean() / y.mean():.0%} of the mean")
(HERE / spec["file"]).write_bytes(to_onnx(model.fit(x, y), x[:1]).SerializeToString())
