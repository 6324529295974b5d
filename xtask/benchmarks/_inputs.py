"""Files of each kind that Fanlight reads, made from a seed."""

# The type stubs that rhino3dm ships disagree with the library.
# mypy: disable-error-code="arg-type, attr-defined, call-arg, index, misc"

from __future__ import annotations

import json
import random
import sys
from pathlib import Path

import _rooms as rooms
import numpy as np
import pandas as pd
import rhino3dm
from _cpu import output
from _interfaces import ROOT


def write_ifc(path: Path, office_count: int) -> None:
    output(sys.executable, ROOT / "examples/make_office.py", path, "--copies", office_count)


def write_3dm(path: Path, box_count: int, seed: int) -> None:
    """Boxes saved without render meshes, so that Fanlight also has to triangulate them."""
    file, layer, attributes = rhino3dm.File3dm(), rhino3dm.Layer(), rhino3dm.ObjectAttributes()
    file.Settings.ModelUnitSystem, layer.Name = rhino3dm.UnitSystem.Meters, "Context"
    attributes.LayerIndex, dice = file.Layers.Add(layer), random.Random(seed)
    for index in range(box_count):
        x, y = index % 100 * 30, index // 100 * 30
        box = rhino3dm.Box(rhino3dm.BoundingBox(x, y, 0, x + dice.uniform(8, 25), y + 20, dice.uniform(6, 40)))
        file.Objects.Add(rhino3dm.Brep.CreateFromBox(box), attributes)
    file.Write(str(path), 7)


def write_hbjson(path: Path, room_count: int, seed: int) -> None:
    from honeybee.model import Model
    from honeybee.room import Room
    from ladybug_geometry.geometry3d import Point3D

    dice, all_rooms = random.Random(seed), []
    for index in range(room_count):
        origin = Point3D(8 * (index // 4 % 10), 24 * (index // 40), 3.3 * (index % 4))
        all_rooms.append(Room.from_box(f"room-{index}", dice.uniform(4, 7), dice.uniform(6, 9), 3, origin=origin))
        all_rooms[-1].faces[3].apertures_by_ratio(dice.uniform(0.2, 0.7))
    path.write_text(json.dumps(Model("quarter", all_rooms).to_dict()))


def write_scene(path: Path, room_count: int, seed: int) -> None:
    path.write_text(json.dumps(rooms.quarter(room_count, seed)))


def hops_request(scene: rooms.Json, weather: str) -> bytes:
    """What Grasshopper would send to `/daylight`."""

    def item(kind: str, value: object) -> rooms.Json:
        return {"type": kind, "data": json.dumps(value)}

    def encoded(parts: list[rooms.Json]) -> rooms.Json:
        mesh = rhino3dm.Mesh()
        for part in parts:
            corners = [mesh.Vertices.Add(*vertex) for vertex in part["vertices_m"]]
            mesh.Faces.AddFace(*corners)
        return item("Rhino.Geometry.Mesh", mesh.Encode())

    floors, glass = ([mesh for mesh in scene["meshes"] if mesh["role"] == role] for role in ("floor", "glazing"))
    trees = {
        "Opaque": [encoded([mesh for mesh in scene["meshes"] if mesh["role"] not in ("floor", "glazing")])],
        "Glazing": [encoded(glass)],
        "Floors": [encoded([floor]) for floor in floors],
        "Weather": [item("System.String", weather)],
    }
    values = [{"ParamName": name, "InnerTree": {"{0}": items}} for name, items in trees.items()]
    return json.dumps({"pointer": "daylight", "modelunits": "Meters", "values": values}).encode()


def write_irradiance(path: Path, row_count: int, seed: int) -> None:
    dice, times = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=row_count, freq="min")
    rows = {
        "time": times,
        "global_w_m2": dice.uniform(0, 900, row_count),
        "diffuse_w_m2": dice.uniform(0, 400, row_count),
    }
    pd.DataFrame(rows).to_csv(path, index=False, float_format="%.1f")


def write_meter(path: Path, hour_count: int, seed: int) -> None:
    dice, times = np.random.default_rng(seed), pd.date_range("2019-01-01", periods=hour_count, freq="h")
    season, day = -np.cos(times.day_of_year / 58.1), -np.cos(times.hour / 3.82)
    temp_c = 11 + 8 * season + 4 * day + dice.normal(0, 1.5, hour_count)
    is_open = (times.day_of_week < 5) & (day > 0)
    kwh = 20 + 30 * is_open + 2 * np.maximum(15 - temp_c, 0) + dice.normal(0, 2, hour_count)
    pd.DataFrame({"time": times, "kwh": kwh, "temp_c": temp_c}).to_csv(path, index=False, float_format="%.2f")
