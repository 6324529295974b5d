"""Fits illuminance to irradiance in an EPW file, and writes model.onnx beside this script."""

import sys
from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.ensemble import ExtraTreesRegressor

MONTH, GLOBAL_W_M2, DIFFUSE_W_M2, GLOBAL_LUX = 1, 13, 15, 16

hours = np.loadtxt(sys.argv[1], delimiter=",", skiprows=8, usecols=(MONTH, GLOBAL_W_M2, DIFFUSE_W_M2, GLOBAL_LUX))
irradiance, lux, held_out = hours[:, 1:3].astype(np.float32), hours[:, 3], hours[:, 0] % 4 == 0
forest = ExtraTreesRegressor(n_estimators=20, min_samples_leaf=5, random_state=0)
forest.fit(irradiance[~held_out], lux[~held_out])

daylit = held_out & (lux > 0)
error = np.abs(forest.predict(irradiance[daylit]) - lux[daylit]).mean() / lux[daylit].mean()
print(f"mean error in the daylight hours of three months held out: {error:.1%}")
Path(__file__).with_name("model.onnx").write_bytes(to_onnx(forest, irradiance[:1]).SerializeToString())
