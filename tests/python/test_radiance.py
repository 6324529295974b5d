"""Radiance, run on an exported scene as its README says, agrees with the raytrace plugin."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pyradiance
import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "xtask/benchmarks"))
import _rooms

RADIANCE = Path(pyradiance.__file__).parent


@pytest.mark.skipif(os.name == "nt", reason="the README's commands are for a POSIX shell")
@pytest.mark.parametrize("kind", ["side-lit", "polished", "diffusing"])
def test_radiance_finds_the_same_daylight_factors(kind, tmp_path):
    scene = _rooms.generate(kind, seed=1)
    scene["sensors"] = scene["sensors"][20::25][:4]
    for mesh in scene["meshes"]:
        if mesh["role"] == "ceiling":
            mesh["material"] = {"by_facing": {"up": 0.2, "down": 0.8, "side": 0.5}}
    (tmp_path / "room.json").write_text(json.dumps(scene))
    for command in (["analyze"], ["export", "--radiance", "rad"]):
        subprocess.run([os.environ["FANLIGHT"], *command, "room.json"], cwd=tmp_path, check=True, capture_output=True)
    with (tmp_path / "out/sensors.csv").open() as file:
        ours = [float(row["df"]) for row in csv.DictReader(file)]

    commands = [line for line in (tmp_path / "rad/README.txt").read_text().splitlines() if "overcast.oct" in line]
    environment = {"PATH": str(RADIANCE / "bin"), "RAYPATH": f".:{RADIANCE / 'lib'}"}
    shell = ["/bin/sh", "-ec", "\n".join(commands)]
    theirs = subprocess.run(shell, cwd=tmp_path / "rad", env=environment, check=True, capture_output=True).stdout
    assert ours == pytest.approx([float(value) for value in theirs.split()], rel=0.06)
