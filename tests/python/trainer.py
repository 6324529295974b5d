"""Runs `fanlight`, and `fanlight-train` from this checkout."""

import os
import subprocess
import sys
from pathlib import Path


def fanlight(*arguments):
    done = subprocess.run([os.environ["FANLIGHT"], *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def train(*arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2] / "training/src"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "fanlight_train", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def trained(*arguments):
    done = train(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout
