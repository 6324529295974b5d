"""Writes office.ifc: a two-storey office in IFC4, with a skylight and shades. It needs only Python.

Usage: make_office.py OUT.ifc [--copies N]
"""

import argparse
import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

Vector = tuple[float, float, float]
Rectangle = tuple[float, float, float, float]  # x0, y0, x1, y1

LENGTH, DEPTH = 12.0, 10.0  # inside the outer walls; all lengths are metres
STOREY, SLAB, OUTER, INNER = 3.25, 0.25, 0.3, 0.1
CLEAR = STOREY - SLAB
NORTH_DEG = 15.0  # counter-clockwise from +Y
FRAME = 0.06
STAIRWELL: Rectangle = (10.8, 6.9, 12.0, 10.0)
SKYLIGHT: Rectangle = (2.0, 7.3, 4.0, 8.8)
FRONT: Rectangle = (0, 0, 12, 5)
CORRIDOR: Rectangle = (0, 5.1, 12, 6.4)
BACK: list[Rectangle] = [(0, 6.5, 6, 10), (6.1, 6.5, 8.6, 10), (8.7, 6.5, 12, 10)]
# For each storey: its name, then each space's name, use and outline.
PLANS: list[tuple[str, list[tuple[str, str, Rectangle]]]] = [
    (
        "Ground floor",
        [
            ("Open office", "Office", FRONT),
            ("Corridor", "Corridor", CORRIDOR),
            ("Meeting room", "Meeting room", BACK[0]),
            ("WC", "Toilet", BACK[1]),
            ("Stair", "Stair", BACK[2]),
        ],
    ),
    (
        "First floor",
        [
            ("West office", "Office", (0, 0, 5.95, 5)),
            ("East office", "Office", (6.05, 0, 12, 5)),
            ("Corridor", "Corridor", CORRIDOR),
            ("Studio", "Office", BACK[0]),
            ("Store", "Storage", BACK[1]),
            ("Stair", "Stair", BACK[2]),
        ],
    ),
]


class Raw(str):
    """STEP text that is written as it is."""


def encode(value: object) -> str:
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        return f"'{value}'"
    if isinstance(value, float):
        return f"{value + 0.0:.6f}".rstrip("0")
    if isinstance(value, list | tuple):
        return f"({','.join(map(encode, value))})"
    return "$" if value is None else str(value)


def enum(name: str) -> Raw:
    return Raw(f".{name}.")


def corners(rectangle: Rectangle) -> list[tuple[float, float]]:
    x0, y0, x1, y1 = rectangle
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


class Step:
    """Writes records, and the geometry that all elements are made of."""

    def __init__(self, out: TextIO) -> None:
        self.out = out
        self.count = 0
        self.up = self.direction((0, 0, 1))
        north = self.direction((-math.sin(math.radians(NORTH_DEG)), math.cos(math.radians(NORTH_DEG))))
        self.context = self.add("GeometricRepresentationContext", None, "Model", 3, 1e-5, self.axes(), north)

    def add(self, kind: str, *attributes: object) -> Raw:
        self.count += 1
        self.out.write(f"#{self.count}=IFC{kind.upper()}{encode(attributes)};\n")
        return Raw(f"#{self.count}")

    def root(self, kind: str, name: str | None, *attributes: object) -> Raw:
        """An object or relation, with a GlobalId that is the same on every run."""
        number = int.from_bytes(hashlib.sha256(f"office {self.count}".encode()).digest()[:16], "big")
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$"
        guid = "".join(digits[number >> shift & 63] for shift in range(126, -1, -6))
        return self.add(kind, guid, None, name, None, *attributes)

    def point(self, at: Sequence[float]) -> Raw:
        return self.add("CartesianPoint", [float(v) for v in at])

    def direction(self, way: Sequence[float]) -> Raw:
        return self.add("Direction", [float(v) for v in way])

    def axes(self, at: Vector = (0, 0, 0), z: Vector | None = None, x: Vector | None = None) -> Raw:
        return self.add("Axis2Placement3D", self.point(at), z and self.direction(z), x and self.direction(x))

    def place(
        self, parent: Raw | None, at: Vector = (0, 0, 0), z: Vector | None = None, x: Vector | None = None
    ) -> Raw:
        return self.add("LocalPlacement", parent, self.axes(at, z, x))

    def ring(self, outline: Iterable[tuple[float, float]]) -> Raw:
        points = [self.point(corner) for corner in outline]
        return self.add("Polyline", [*points, points[0]])

    def extrude(self, profile: Raw, low: float, high: float) -> Raw:
        return self.add("ExtrudedAreaSolid", profile, self.axes((0, 0, low)), self.up, float(high - low))

    def prism(self, outline: Iterable[tuple[float, float]], low: float, high: float) -> Raw:
        return self.extrude(self.add("ArbitraryClosedProfileDef", enum("AREA"), None, self.ring(outline)), low, high)

    def box(self, rectangle: Rectangle, low: float, high: float) -> Raw:
        return self.prism(corners(rectangle), low, high)

    def body(self, items: list[Raw], kind: str = "SweptSolid") -> Raw:
        return self.add("ShapeRepresentation", self.context, "Body", kind, items)

    def shape(self, items: list[Raw], kind: str = "SweptSolid") -> Raw:
        return self.add("ProductDefinitionShape", None, None, [self.body(items, kind)])

    def style(self, name: str, rgb: Vector, transparency: float) -> Raw:
        shading = self.add("SurfaceStyleShading", self.add("ColourRgb", None, *rgb), transparency)
        return self.add("SurfaceStyle", name, enum("BOTH"), [shading])

    def property_set(self, name: str, key: str, value: str) -> Raw:
        return self.root("PropertySet", name, [self.add("PropertySingleValue", key, None, Raw(value), None)])


@dataclass(frozen=True)
class WindowType:
    name: str
    width: float
    height: float
    sill: float = 0.0
    transmittance: float | None = None
    kind: str = "WINDOW"


WIDE = WindowType("Window 2000 x 1700", 2.0, 1.7, 0.9, 0.68)
HIGH = WindowType("Window 1000 x 800", 1.0, 0.8, 1.8, 0.68)
ROOFLIGHT = WindowType("Skylight 2000 x 1500", 2.0, 1.5, kind="SKYLIGHT")


class Office:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.styles = step.style("Aluminium", (0.3, 0.3, 0.32), 0.0), step.style("Glass", (0.7, 0.85, 0.9), 0.8)
        self.types = {kind: self.window_type(kind) for kind in (WIDE, HIGH, ROOFLIGHT)}
        self.windows: dict[WindowType, list[Raw]] = defaultdict(list)
        self.elements: list[Raw] = []

    def window_type(self, kind: WindowType) -> tuple[Raw, Raw]:
        """The type and its shape: a frame around two panes, lying in the XY plane."""
        step = self.step
        light = (FRAME, FRAME, kind.width - FRAME, kind.height - FRAME)
        outer, inner = step.ring(corners((0, 0, kind.width, kind.height))), step.ring(corners(light))
        frame = step.extrude(step.add("ArbitraryProfileDefWithVoids", enum("AREA"), None, outer, [inner]), -0.04, 0.04)
        items = [frame, step.box(light, -0.012, -0.008), step.box(light, 0.008, 0.012)]
        for item in items:
            step.add("StyledItem", item, [self.styles[item != frame]], None)
        shape = step.add("RepresentationMap", step.axes(), step.body(items))
        stated = f"IFCNORMALISEDRATIOMEASURE({kind.transmittance})"
        name = "Pset_DoorWindowGlazingType"
        sets = [step.property_set(name, "VisibleLightTransmittance", stated)] if kind.transmittance else None
        tail = enum(kind.kind), enum("SINGLE_PANEL"), None, None
        return step.root("WindowType", kind.name, None, sets, [shape], None, None, *tail), shape

    def element(self, kind: str, name: str, place: Raw, shape: Raw, *attributes: object) -> Raw:
        self.elements.append(self.step.root(kind, name, None, place, shape, None, *attributes))
        return self.elements[-1]

    def solid(self, kind: str, name: str, parent: Raw, solid: Raw, predefined: str) -> Raw:
        return self.element(kind, name, self.step.place(parent), self.step.shape([solid]), enum(predefined))

    def opening(self, host: Raw, place: Raw, rectangle: Rectangle, filling: Raw | None = None) -> None:
        step = self.step
        shape = step.shape([step.box(rectangle, -OUTER, OUTER)])
        opening = step.root("OpeningElement", "Opening", None, step.place(place), shape, None, enum("OPENING"))
        step.root("RelVoidsElement", None, host, opening)
        if filling:
            step.root("RelFillsElement", None, opening, filling)

    def window(self, host: Raw, place: Raw, kind: WindowType) -> None:
        step = self.step
        unmoved = step.add("CartesianTransformationOperator3D", None, None, step.point((0, 0, 0)), None, None)
        shape = step.shape([step.add("MappedItem", self.types[kind][1], unmoved)], "MappedRepresentation")
        window = self.element("Window", kind.name, place, shape, kind.height, kind.width, None, None, None)
        self.windows[kind].append(window)
        self.opening(host, place, (0, 0, kind.width, kind.height), window)

    def wall(
        self,
        name: str,
        storey: Raw,
        plan: Rectangle,
        windows: Iterable[tuple[float, WindowType]] = (),
        doors: Iterable[float] = (),
    ) -> None:
        """A wall along X or Y. Windows and doors are given by the coordinate at which they begin."""
        step = self.step
        wall = self.solid("Wall", name, storey, step.box(plan, 0, CLEAR), "STANDARD")
        x0, y0, x1, y1 = plan

        def upright(start: float, sill: float) -> Raw:
            if x1 - x0 > y1 - y0:
                return step.place(storey, (start, (y0 + y1) / 2, sill), (0, -1, 0), (1, 0, 0))
            return step.place(storey, ((x0 + x1) / 2, start, sill), (1, 0, 0), (0, 1, 0))

        for start, kind in windows:
            self.window(wall, upright(start, kind.sill), kind)
        for start in doors:
            place, leaf = upright(start, 0), (0, 0, 0.9, 2.1)
            shape = step.shape([step.box(leaf, -0.02, 0.02)])
            door = self.element("Door", "Door", place, shape, 2.1, 0.9, enum("DOOR"), None, None)
            self.opening(wall, place, leaf, door)

    def fabric(self, place: Raw, is_ground: bool) -> None:
        """One storey's slab, walls and shades, and the stair or the roof."""
        step = self.step
        west, south, east, north = whole = (-OUTER, -OUTER, LENGTH + OUTER, DEPTH + OUTER)
        slab = self.solid("Slab", "Floor", place, step.box(whole, -SLAB, 0), "BASESLAB" if is_ground else "FLOOR")
        self.wall("South wall", place, (west, south, east, 0), [(x, WIDE) for x in (0.6, 3.4, 6.6, 9.4)])
        at_back = [(0.6, WIDE), (3.4, WIDE), (6.85, HIGH), (9.2, HIGH)] if is_ground else [(2.5, HIGH), (9.2, HIGH)]
        self.wall("North wall", place, (west, DEPTH, east, north), at_back)
        self.wall("West wall", place, (west, 0, 0, DEPTH), [(1.5, WIDE), (5.25, HIGH)])
        self.wall("East wall", place, (LENGTH, 0, east, DEPTH), [(5.25, HIGH)] * (not is_ground), [5.3] * is_ground)
        self.wall("Corridor wall", place, (0, 5, LENGTH, 5 + INNER), doors=[4.5, 6.6])
        self.wall("Corridor wall", place, (0, 6.4, LENGTH, 6.4 + INNER), doors=[4.5, 6.9, 9.0])
        for x in (6.0, 8.6):
            self.wall("Partition", place, (x, 6.5, x + INNER, DEPTH))
        for x in (0.3, 6.3):
            self.solid("ShadingDevice", "Overhang", place, step.box((x, -1, x + 5.4, south), 2.7, 2.75), "AWNING")
        if is_ground:
            self.solid("Column", "Column", place, step.box((5.85, 2.35, 6.15, 2.65), 0, CLEAR), "COLUMN")
            self.stair(place)
        else:
            self.wall("Partition", place, (5.95, 0, 5.95 + INNER, 5))
            self.opening(slab, place, STAIRWELL)
            roof = self.solid("Slab", "Roof", place, step.box(whole, CLEAR, STOREY), "ROOF")
            self.window(roof, step.place(place, (SKYLIGHT[0], SKYLIGHT[1], STOREY - 0.04)), ROOFLIGHT)

    def stair(self, storey: Raw) -> None:
        x0, y0, x1, y1 = STAIRWELL
        going, rise = (y1 - y0) / 16, STOREY / 16
        treads = [(i * going, (i + up) * rise) for i in range(16) for up in (0, 1)]
        outline = [*treads, (y1 - y0, STOREY), (y1 - y0, STOREY - 2 * rise), (2 * going, 0)]
        place = self.step.place(storey, (x1, y1, 0), (-1, 0, 0), (0, -1, 0))
        self.solid("Stair", "Stair", place, self.step.prism(outline[::-1], 0, x1 - x0), "STRAIGHT_RUN_STAIR")

    def space(self, storey: Raw, number: str, name: str, use: str, plan: Rectangle) -> Raw:
        step = self.step
        shape = step.shape([step.box(plan, 0, CLEAR)])
        space = step.root("Space", number, None, step.place(storey), shape, name, enum("ELEMENT"), enum("SPACE"), None)
        stated = step.property_set("Pset_SpaceOccupancyRequirements", "OccupancyType", f"IFCLABEL('{use}')")
        step.root("RelDefinesByProperties", None, [space], stated)
        return space

    def building(self, site: Raw, at: Vector) -> Raw:
        step = self.step
        place = step.place(site, at)
        building = step.root("Building", "Office", None, place, None, None, enum("ELEMENT"), None, None, None)
        storeys = []
        for level, (name, plan) in enumerate(PLANS):
            floor = step.place(place, (0, 0, level * STOREY))
            storeys.append(step.root("BuildingStorey", name, None, floor, None, None, enum("ELEMENT"), level * STOREY))
            self.elements = []
            self.fabric(floor, is_ground=level == 0)
            step.root("RelContainedInSpatialStructure", None, self.elements, storeys[-1])
            spaces = [self.space(floor, f"{level}.{index:02}", *space) for index, space in enumerate(plan, 1)]
            step.root("RelAggregates", None, storeys[-1], spaces)
        step.root("RelAggregates", None, building, storeys)
        return building


def write(out: TextIO, copies: int) -> None:
    out.write(
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('ViewDefinition [DesignTransferView]'),'2;1');\n"
        "FILE_NAME('office.ifc','2027-01-01T00:00:00',(''),(''),'make_office.py','Fanlight','');\n"
        "FILE_SCHEMA(('IFC4'));\nENDSEC;\nDATA;\n"
    )
    step = Step(out)
    kinds = [("LENGTHUNIT", "METRE"), ("AREAUNIT", "SQUARE_METRE"), ("PLANEANGLEUNIT", "RADIAN")]
    units = step.add("UnitAssignment", [step.add("SIUnit", Raw("*"), enum(a), None, enum(b)) for a, b in kinds])
    project = step.root("Project", "Example office", None, None, None, [step.context], units)
    place = step.place(None)
    where = (36, 6, 0), (-79, -57, 0), 273.0  # the example weather's station
    site = step.root("Site", "Greensboro", None, place, None, None, enum("ELEMENT"), *where, None, None)
    step.root("RelAggregates", None, project, [site])
    office = Office(step)
    row = math.ceil(math.sqrt(copies))
    buildings = [office.building(place, (copy % row * 25, copy // row * 25, 0)) for copy in range(copies)]
    step.root("RelAggregates", None, site, buildings)
    for kind, windows in office.windows.items():
        step.root("RelDefinesByType", None, windows, office.types[kind][0])
    out.write("ENDSEC;\nEND-ISO-10303-21;\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="buildings on the site, to make a large file")
    arguments = parser.parse_args()
    with arguments.out.open("w", encoding="ascii", newline="\n") as out:
        write(out, arguments.copies)


if __name__ == "__main__":
    main()
