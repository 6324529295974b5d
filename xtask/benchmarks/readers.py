"""The CPU time of a whole `fanlight inspect` against the time that a peer library takes to read the same file."""

# The type stubs that rhino3dm ships disagree with the library.
# mypy: disable-error-code="arg-type, attr-defined, call-arg, index, misc"

import argparse
import resource
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import pvlib
import rhino3dm

ROOT = Path(__file__).resolve().parents[2]
RUNS = 5


def write_city(path: Path, count: int) -> None:
    """Boxes saved without render meshes, so that Fanlight also has to triangulate them."""
    file, layer, attributes = rhino3dm.File3dm(), rhino3dm.Layer(), rhino3dm.ObjectAttributes()
    file.Settings.ModelUnitSystem, layer.Name = rhino3dm.UnitSystem.Meters, "Context"
    attributes.LayerIndex = file.Layers.Add(layer)
    for index in range(count):
        x, y = index % 100 * 30, index // 100 * 30
        box = rhino3dm.Box(rhino3dm.BoundingBox(x, y, 0, x + 20, y + 20, 15))
        file.Objects.Add(rhino3dm.Brep.CreateFromBox(box), attributes)
    file.Write(str(path), 7)


def compare(fanlight: str, path: Path, peer: str, read: Callable[[str], object]) -> None:
    def children_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def inspect() -> None:
        subprocess.run([fanlight, "inspect", path], check=True, capture_output=True)

    ours_s = min(timeit.repeat(inspect, timer=children_s, number=1, repeat=RUNS))
    theirs_s = min(timeit.repeat(lambda: read(str(path)), timer=time.process_time, number=1, repeat=RUNS))
    print(f"{path.name:18} {ours_s * 1e3:7.1f} ms against {peer}'s {theirs_s * 1e3:7.1f}: {theirs_s / ours_s:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    fanlight = parser.parse_args().fanlight
    compare(fanlight, ROOT / "examples" / "greensboro.epw", "pvlib", pvlib.iotools.read_epw)
    with tempfile.TemporaryDirectory() as folder:
        for count in (500, 5000):
            path = Path(folder) / f"{count}-boxes.3dm"
            write_city(path, count)
            compare(fanlight, path, "rhino3dm", rhino3dm.File3dm.Read)


if __name__ == "__main__":
    main()
