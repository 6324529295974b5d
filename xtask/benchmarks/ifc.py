"""IFC import against IfcOpenShell, and the memory that a 200 MB file takes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def peer_s(model: Path, folder: Path) -> float:
    """CPU seconds to open the model and mesh the products that Fanlight meshes."""
    # IfcOpenShell refuses this name for IFC2X3, and skips products that have * for an unset attribute.
    mended = folder / "peer.ifc"
    mended.write_bytes(model.read_bytes().replace(b"IFC2X_FINAL", b"IFC2X3").replace(b"',*,*,", b"',$,$,"))
    start = time.process_time()
    file = ifcopenshell.open(mended)
    elements = [element for element in file.by_type("IfcElement") if not any(map(element.is_a, LEFT_OUT))]
    settings = ifcopenshell.geom.settings()
    for _ in ifcopenshell.geom.iterate(settings, file, 1, include=[*elements, *file.by_type("IfcSpace")]):
        pass
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    parser.add_argument("--models", type=Path, default=ROOT / "../shared/models/ifc", help="a folder of IFC files")
    arguments = parser.parse_args()
    models = sorted(arguments.models.glob("*.ifc")) or [ROOT / "examples/office.ifc"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"CPU seconds of `fanlight inspect` against IfcOpenShell {ifcopenshell.version}")
        ours_total = theirs_total = 0.0
        for model in models:
            ours, theirs = inspect(arguments.fanlight, model)[0], peer_s(model, folder)
            ours_total, theirs_total = ours_total + ours, theirs_total + theirs
            print(f"{model.name:30} {ours:6.3f} {theirs:7.2f} {theirs / ours:6.1f}x", flush=True)
        print(f"{'All':30} {ours_total:6.3f} {theirs_total:7.2f} {theirs_total / ours_total:6.1f}x")

        large = folder / "large.ifc"
        for copies in (COPIES_IN_200_MB // 10, COPIES_IN_200_MB):
            generate = [sys.executable, str(ROOT / "examples/make_office.py"), str(large), "--copies", str(copies)]
            subprocess.run(generate, check=True)
            cpu_s, peak_mb = inspect(arguments.fanlight, large)
            print(f"{large.stat().st_size / 1e6:.0f} MB, {copies} offices: {cpu_s:.1f} CPU s, peak {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
