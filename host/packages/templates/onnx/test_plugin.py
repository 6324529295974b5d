"""Runs the plugin on a room with one window. It needs only Python and `fanlight`."""

import csv
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent
PLAN = [(0, 0), (4, 0), (4, 6), (0, 6)]


def face(role: str, corners: list[tuple[int, int, int]]) -> dict[str, object]:
    return {"id": str(corners), "role": role, "vertices_m": corners, "triangles": [[0, 1, 2], [0, 2, 3]]}


class Room(unittest.TestCase):
    def test_light_falls_away_from_the_window(self) -> None:
        meshes = [face(role, [(x, y, z) for x, y in PLAN]) for role, z in [("floor", 0), ("ceiling", 3)]]
        for side, (a, b) in enumerate(zip(PLAN, PLAN[1:] + PLAN[:1])):
            meshes.append(face("wall" if side else "glazing", [(*a, 0), (*b, 0), (*b, 3), (*a, 3)]))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "room.json").write_text(json.dumps({"format_version": 1, "meshes": meshes}))
            Path(folder, "row.pts").write_text("".join(f"2 {y} 0.85 0 0 1\n" for y in (1, 3, 5)))
            options = ["--sensors", "row.pts", "--plugin", str(PLUGIN), "--no-fallback", "--out", "out"]
            subprocess.run(["fanlight", "analyze", "room.json", *options], cwd=folder, check=True)
            rows = csv.DictReader(Path(folder, "out/sensors.csv").read_text().splitlines())
        near, middle, far = (float(row["df"]) for row in rows)
        self.assertTrue(30 > near > middle > far > 0.5, (near, middle, far))


if __name__ == "__main__":
    unittest.main()
