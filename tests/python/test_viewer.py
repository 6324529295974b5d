"""The live viewer, in headless Chromium."""

import io
import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from serving import EXAMPLES, WEATHER, room, serve

expect.set_options(timeout=60_000)


def settles(page, revision, state="Converged"):
    expect(page.locator(f"#state[data-revision='{revision}']")).to_have_text(state)


def test_a_watched_building_is_drawn_and_follows_the_controls(page):
    with serve("watch", str(EXAMPLES / "office.ifc"), "--weather", WEATHER, "--no-open") as server:
        page.goto(server.viewer.as_uri())
        settles(page, 1)
        assert server.token not in page.url
        expect(page.locator("#rooms tbody tr")).to_have_count(11)
        expect(page.locator("#glazing")).to_contain_text("0.68")
        expect(page.locator("#plan")).to_contain_text("Daylight autonomy")
        pixels = np.array(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"), int)
        assert (np.ptp(pixels, axis=2) > 60).mean() > 0.03, "the model shows no false colour"

        before = page.locator("#rooms").inner_text()
        page.locator("#transmittance").fill("0.3")
        settles(page, 2)
        expect(page.locator("#glazing")).to_contain_text("0.3")
        page.locator("#north").fill("-90")
        settles(page, 3)
        assert page.locator("#rooms").inner_text() != before
        page.locator("#reset").click()
        settles(page, 4)
        assert page.locator("#rooms").inner_text() == before

        page.locator("#metric").select_option("df")
        page.locator("#storey").select_option("1")
        expect(page.locator("#plan")).to_contain_text("Daylight factor")
        expect(page.locator("#plan")).to_contain_text("1.0")
        page.locator("#plugin").select_option("tabular")
        settles(page, 5, "Estimate")


def test_a_model_opens_from_the_page_and_its_names_stay_text(page, tmp_path):
    scene, hostile = room(), "<img src=x onerror='window.ran = true'>"
    scene["name"] = scene["rooms"][0]["name"] = scene["rooms"][0]["storey"] = hostile
    (tmp_path / "room.json").write_text(json.dumps(scene))
    with serve() as server:
        page.goto(server.url)
        expect(page.locator("#state")).to_have_text("Not connected")
        page.goto(server.viewer.as_uri())
        page.locator("[name=model]").fill(str(tmp_path / "room.json"))
        page.locator("#start button").click()
        settles(page, 0)
        expect(page.locator("#rooms")).to_contain_text(hostile)
        assert page.locator("img").count() == 0
