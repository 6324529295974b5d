"""Runs `fanlight-train` from this checkout."""

import os
import subprocess
import sys
from pathlib import Path


def train(*arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2] / "training/src"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "fanlight_train", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)
