"""A check's report in a real browser, and its IFC copy read by IfcOpenShell."""

import json
import os
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import ifcopenshell
import ifcopenshell.util.element
import pytest

ROOT = Path(__file__).resolve().parents[2]
LAB = ROOT / "../shared/models/hbjson/lab-building.hbjson"
HOSTILE = "<script>window.ran = true</script><img src=x onerror='window.ran = true'>"


def check(model, standard, out):
    weather = ROOT / "examples/greensboro.epw"
    command = [os.environ["FANLIGHT"], "check", model, "--weather", weather, "--standard", standard, "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr
    return json.loads((out / "check.json").read_text())


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """The example building, with one room renamed as markup."""
    folder = tmp_path_factory.mktemp("office")
    model = ifcopenshell.open(ROOT / "examples/office.ifc")
    next(space for space in model.by_type("IfcSpace") if space.LongName == "Open office").LongName = HOSTILE
    model.write(folder / "office.ifc")
    return folder / "out", check(folder / "office.ifc", "en17037", folder / "out")


@pytest.fixture
def page(page):
    """A report also logs nothing, and asks no server for anything."""
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    yield page
    assert not faults


def test_the_verdict_comes_first_and_names_stay_text(office, page):
    out, answer = office
    page.goto((out / "report.html").as_uri())
    assert page.locator(".headline").inner_text() == answer["headline"]
    assert page.locator("h2").all_inner_texts()[:3] == ["Rooms", "Plans", "Through the year"]
    assert HOSTILE in page.locator("#rooms").inner_text()
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]


def test_the_room_table_sorts_and_print_shows_every_plan(office, page):
    page.goto((office[0] / "report.html").as_uri())
    for descending in (False, True):
        page.locator("#rooms th", has_text="Area (m²)").click()
        areas = [float(text) for text in page.locator("#rooms td:nth-child(3)").all_inner_texts()]
        assert len(set(areas)) > 2 and areas == sorted(areas, reverse=descending)
    plans = page.locator("svg.plan:visible")
    page.get_by_role("button", name="Daylight factor", exact=True).click()
    assert [plan.get_attribute("aria-label").split(": ")[1] for plan in plans.all()] == ["Daylight factor"] * 2
    page.emulate_media(media="print")
    assert plans.count() == 6
    assert page.pdf(format="A4").startswith(b"%PDF")


def test_each_plan_is_a_whole_svg_file(office):
    plans = sorted((office[0] / "plans").iterdir())
    assert len(plans) == 6
    for plan in plans:
        root = ET.parse(plan).getroot()
        drawn = {element.get("class") for element in root.iter() if len(element) or element.get("d")}
        assert {"cells", "walls", "windows", "north", "scale-bar", "legend"} <= drawn


def test_ifcopenshell_reads_the_results_back(office):
    out, answer = office
    model = ifcopenshell.open(out / "office-daylight.ifc")
    assert {room["status"] for room in answer["rooms"]} >= {"left_out", "reaches"}
    for room in answer["rooms"]:
        found = ifcopenshell.util.element.get_pset(model.by_guid(room["id"]), "Fanlight_Daylight")
        assert (found["Standard"], found["Status"]) == ("EN 17037:2018", room["status"].replace("_", " "))
        assert found.get("area_300") == pytest.approx(room["figures"].get("area_300"), abs=0.01)


@pytest.mark.skipif(not LAB.exists(), reason="no ../shared/models")
def test_a_hundred_rooms_make_a_small_report(tmp_path, page):
    answer = check(LAB, "leed-v4.1", tmp_path)
    assert len(answer["rooms"]) == 100 and (tmp_path / "report.html").stat().st_size < 10e6
    page.goto((tmp_path / "report.html").as_uri())
    assessed = sum(bool(room["figures"]) for room in answer["rooms"])
    assert page.locator("svg.chart").count() == page.locator("#rooms tbody tr").count() == assessed > 50
