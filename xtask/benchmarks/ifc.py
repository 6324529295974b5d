"""IFC import against IfcOpenShell, and the memory that a 200 MB file takes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import ifcopenshell
import ifcopenshell.geom

ROOT = Path(__file__).resolve().parents[2]
LEFT_OUT = ("IfcFurnishingElement", "IfcDistributionElement", "IfcOpeningElement", "IfcVirtualElement")
COPIES_IN_200_MB = 2350


def inspect(fanlight: str, model: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a whole process that reads and prepares the model."""
    with subprocess.Popen([fanlight, "inspect", model, "--json"], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"fanlight could not read {model}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def peer_s(model: Path, folder: Path) -> tuple[float, float]:
    """CPU seconds to open the model and mesh only the products that Fanlight meshes; and to mesh them all."""
    # IfcOpenShell refuses this name for IFC2X3, and skips products that have * for an unset attribute.
    mended = folder / "peer.ifc"
    mended.write_bytes(model.read_bytes().replace(b"IFC2X_FINAL", b"IFC2X3").replace(b"',*,*,", b"',$,$,"))
    seconds = []
    for is_selective in (True, False):
        start = time.process_time()
        file = ifcopenshell.open(mended)
        elements = (element for element in file.by_type("IfcElement") if not any(map(element.is_a, LEFT_OUT)))
        include: Any = [*elements, *file.by_type("IfcSpace")] if is_selective else None
        settings = ifcopenshell.geom.settings()  # type: ignore[no-untyped-call]
        for _ in ifcopenshell.geom.iterate(settings, file, 1, include=include):
            pass
        seconds.append(time.process_time() - start)
    return seconds[0], seconds[1]


def row(name: str, ours: float, same: float, whole: float) -> str:
    return f"{name:30} {ours:8.3f} {same:7.2f} {same / ours:6.1f}x {whole:7.2f} {whole / ours:6.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    parser.add_argument("--models", type=Path, default=ROOT / "../shared/models/ifc", help="a folder of IFC files")
    arguments = parser.parse_args()
    models = sorted(arguments.models.glob("*.ifc")) or [ROOT / "examples/office.ifc"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # First, since a child's peak memory starts from this process's.
        large = folder / "large.ifc"
        for copies in (COPIES_IN_200_MB // 10, COPIES_IN_200_MB):
            generate = [sys.executable, str(ROOT / "examples/make_office.py"), str(large), "--copies", str(copies)]
            subprocess.run(generate, check=True)
            cpu_s, peak_mb = inspect(arguments.fanlight, large)
            print(f"{large.stat().st_size / 1e6:.0f} MB, {copies} offices: {cpu_s:.1f} CPU s, peak {peak_mb:.0f} MB")

        print(f"CPU seconds of `fanlight inspect` against IfcOpenShell {ifcopenshell.version}")
        print(f"{'':30} Fanlight {'same products':>15} {'all products':>15}")
        times = []
        for model in models:
            times.append((inspect(arguments.fanlight, model)[0], *peer_s(model, folder)))
            print(row(model.name, *times[-1]), flush=True)
        print(row("All", *map(sum, zip(*times, strict=True))))


if __name__ == "__main__":
    main()
