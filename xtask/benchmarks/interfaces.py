"""One analysis through every interface, on a small and a large grid: the time from opening the files to the results."""

import argparse
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FILES = {"models": [str(ROOT / "examples/office.ifc")], "weather": str(ROOT / "examples/greensboro.epw")}
GRIDS_M = (0.5, 0.118)
RUNS = 7

sys.path.insert(0, str(ROOT / "examples"))
from live_client import Client  # noqa: E402


def output(*command: object, cwd: Path = ROOT) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, cwd=cwd).stdout


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def build(folder: Path) -> None:
    """The native examples and the Python package, as a user would get them."""
    with tarfile.open(ROOT / output("cargo", "xtask", "dist").splitlines()[-1]) as archive:
        archive.extractall(folder / "dist", filter="data")
    prefix = next((folder / "dist").iterdir())
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release"]
    output("cmake", "-S", ROOT / "examples/native", "-B", folder, *options)
    output("cmake", "--build", folder)
    output(sys.executable, "-m", "maturin", "build", "--release", "--out", folder, cwd=ROOT / "bindings/python")
    output(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, *folder.glob("*.whl"))


def compare(fanlight: str, folder: Path, client: Client, plugin: str, grid_m: float) -> None:
    import fanlight as package

    origin: dict[str, Any] = {"files": FILES, "grid_m": grid_m}

    def by_socket() -> None:
        session = client.call("open", **origin)["session"]
        client.call("choose", session=session, plugin=plugin)
        client.call("analyze", session=session, packed=True)
        client.call("close", session=session)

    def by_python() -> Any:
        return package.analyze(FILES["models"], weather=FILES["weather"], grid=grid_m, plugin=plugin).sensors["da"]

    options = ["--weather", FILES["weather"], "--grid", grid_m, "--plugin", plugin, "--out", folder / "out"]
    request = json.dumps(origin), json.dumps({"plugin": plugin})
    ways: dict[str, Callable[[], object]] = {
        "command": lambda: output(fanlight, "analyze", *FILES["models"], *options),
        "socket": by_socket,
        "C": lambda: output(folder / "daylight_c", *request),
        "C++": lambda: output(folder / "daylight_cpp", *request),
        "Python": by_python,
    }
    # Turn about, so that a change in the machine's load falls on all alike.
    rounds = [{name: timed(way) for name, way in ways.items()} for _ in range(RUNS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in ways}
    cells = [f"{name} {1e3 * seconds:.0f} ms ({seconds / medians['command']:.2f})" for name, seconds in medians.items()]
    print(f"{plugin}, {len(by_python())} sensors:", ", ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fanlight", required=True)
    fanlight = parser.parse_args().fanlight
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        sys.path.insert(0, name)
        serve = [fanlight, "serve", "--port", "0", "--socket", str(folder / "socket")]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout and server.stdout.readline()
                client = Client(str(folder / "socket"))
                for plugin in "raytrace", "tabular", "pix2pix":
                    for grid_m in GRIDS_M:
                        compare(fanlight, folder, client, plugin, grid_m)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
