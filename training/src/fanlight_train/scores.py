"""How well predictions match the truth. docs/training.md defines each score."""

from __future__ import annotations

import numpy as np

from fanlight_train.learners import Array

#: A 90% interval is this many standard errors to each side.
Z_90 = 1.645


def scores(truth: Array, found: Array) -> dict[str, float]:
    """`mape`, `cv_rmse` and `nmbe` are percent. A positive bias is an overestimate; an undefined score is NaN."""
    truth, found = np.ravel(truth).astype(float), np.ravel(found).astype(float)
    error = found - truth
    mse = np.mean(error**2)

    def ratio(top: float, bottom: float) -> float:
        return float(top / bottom) if bottom else float("nan")

    lit = truth != 0
    return {
        "rmse": float(mse**0.5),
        "mse": float(mse),
        "mae": float(np.abs(error).mean()),
        "mbe": float(error.mean()),
        "r2": 1 - ratio(mse, truth.var()),
        "r": ratio(np.mean((truth - truth.mean()) * (found - found.mean())), truth.std() * found.std()),
        "mape": 100 * ratio(np.abs(error[lit] / truth[lit]).sum(), lit.sum()),
        "cv_rmse": 100 * ratio(mse**0.5, truth.mean()),
        "nmbe": 100 * ratio(error.mean(), truth.mean()),
    }
