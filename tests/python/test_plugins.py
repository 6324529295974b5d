"""Plugins built as their authors build them: the templates in an empty folder, the examples, and raytrace."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]
WEATHER = ROOT / "examples/greensboro.epw"
BUILDING = ROOT / "examples/office.ifc"


@pytest.fixture
def shell(tmp_path):
    """Runs a command in an empty folder, with Fanlight installed beside it and a data folder of its own."""
    tools = tmp_path / "bin"
    tools.mkdir()
    shutil.copy(os.environ["FANLIGHT"], tools)
    env = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    env["PATH"] = os.pathsep.join([str(tools), str(Path(sys.executable).parent), env["PATH"]])
    env["FANLIGHT_HOME"] = str(tmp_path / "home")

    def run(command, status=0):
        done = subprocess.run(["sh", "-ec", command], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    yield run
    # A copy of the executable and a Rust build are too large to leave to pytest.
    shutil.rmtree(tmp_path)


@pytest.fixture
def analyze(shell, tmp_path):
    def run(plugin, more=""):
        shell(f"fanlight analyze '{BUILDING}' --weather '{WEATHER}' --grid 1.5 --plugin '{plugin}' --out out {more}")
        return pd.read_csv(tmp_path / "out/sensors.csv")

    return run


def library(package, *options):
    """Builds one of the workspace's crates as a shared library."""
    command = [os.environ.get("CARGO", "cargo"), "rustc", "--release", "--message-format=json", "-p", package, *options]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    files = [file for line in lines for file in json.loads(line).get("filenames", [])]
    return [file for file in files if file.endswith((".so", ".dylib", ".dll"))][-1]


def check_sky_component(sensors, reference):
    """It is a part of the daylight factor, and where there is much light it is most of it."""
    assert (sensors["sky_component"] <= 1.1 * reference["df"] + 0.3).all()
    bright = reference["df"] > reference["df"].quantile(0.9)
    assert sensors["sky_component"][bright].sum() > 0.6 * reference["df"][bright].sum()


def test_the_guide_works_as_written(shell, analyze):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL).group(1)
    shell(commands.replace("MODEL.ifc", f"'{BUILDING}' --grid 1.5"))
    assert "installed" in shell("make -C sky test && rm -r sky && fanlight plugin list")
    check_sky_component(analyze("sky"), analyze("raytrace"))


def test_the_rust_template_with_other_settings_and_with_a_changed_struct(shell, analyze, tmp_path):
    shell("fanlight plugin new sky --lang rust")
    assert "cargo build --release" in shell("fanlight plugin validate sky", status=1)
    shell("cd sky && cargo build --release && cargo test --release && fanlight plugin validate && fanlight plugin pack")
    usual = analyze("sky")
    check_sky_component(usual, analyze("raytrace"))

    unoptimised = " ".join(f"--config profile.release.package.fanlight-{name}.opt-level=0" for name in ["abi", "sdk"])
    shell(f"cd sky && cargo rustc --release {unoptimised} -- -C opt-level=z -C panic=abort -C debug-assertions")
    pd.testing.assert_frame_equal(analyze("sky"), usual)

    abi = tmp_path / "sky/fanlight/sdk/abi/src/study.rs"
    fields = ["    pub height_m: f32,\n", "    pub area_m2: f32,\n"]
    abi.write_text(abi.read_text().replace("".join(fields), "".join(reversed(fields))))
    shell("cd sky && cargo build --release")
    refusal = shell(f"fanlight analyze '{BUILDING}' --plugin sky", status=1)
    assert "changed ABI structs" in refusal and len(refusal.splitlines()) == 1


def test_the_onnx_template_runs_and_is_retrained(shell, analyze):
    shell("fanlight plugin new guess --lang onnx && fanlight plugin validate guess && fanlight plugin pack guess")
    shell("cd guess && python test_plugin.py")
    reference = analyze("raytrace")
    shipped = analyze("guess", "--no-fallback")["df"]
    shell("cd guess && fanlight dataset --count 5 --use home --error-scale 8 --out dataset && python train.py dataset")
    retrained = analyze("guess", "--no-fallback")["df"]
    assert not shipped.equals(retrained)
    for df in shipped, retrained:
        assert (df - reference["df"]).abs().mean() < 0.25 * reference["df"].mean()


def test_every_bundled_scene_plugin_conforms(shell):
    ids = [plugin["id"] for plugin in json.loads(shell("fanlight plugin list --json")) if plugin["takes"] == "scene"]
    assert "raytrace" in ids
    for id in ids:
        shell(f"fanlight plugin validate {id}")


def test_raytrace_as_a_shared_library_gives_the_bundled_results(shell, tmp_path):
    built = library("fanlight-raytrace", "--crate-type", "cdylib", "--features", "export")
    for plugin, out in [("raytrace", "bundled"), (built, "loaded")]:
        shell(f"fanlight analyze '{BUILDING}' --weather '{WEATHER}' --plugin '{plugin}' --out {out}")
    bundled, loaded = ((tmp_path / out / "sensors.csv").read_text() for out in ["bundled", "loaded"])
    assert bundled == loaded and len(bundled.splitlines()) > 100


@pytest.fixture
def sun_hours(shell):
    shell(f"mkdir -p sdk/abi examples/plugins && cp -r '{ROOT}/sdk/abi/include' sdk/abi")
    shell(f"cp -r '{ROOT}/examples/plugins/sun-hours' examples/plugins && make -B -C examples/plugins/sun-hours")
    return "examples/plugins/sun-hours"


def test_the_c_example_counts_the_hours_that_raytrace_does(analyze, sun_hours):
    sensors, reference = analyze(sun_hours), analyze("raytrace")
    assert reference["sun_hours"].max() > 250
    assert (sensors["sun_hours"] - reference["sun_hours"]).abs().mean() < 0.5
    assert (sensors["possible_sun_hours"] >= sensors["sun_hours"]).all()


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_c_example_is_clean_under_valgrind(shell, sun_hours):
    valgrind = (
        "valgrind --error-exitcode=9 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"
    )
    command = f"fanlight analyze '{BUILDING}' --weather '{WEATHER}' --grid 8 --threads 2 --plugin {sun_hours} --out out"
    assert "ERROR SUMMARY: 0 errors" in shell(f"FANLIGHT_IN_PROCESS=1 {valgrind} {command}")


def test_the_rust_example_sees_the_angle_of_a_window(shell, tmp_path):
    def quad(name, role, corners):
        return {"id": name, "role": role, "vertices_m": corners, "triangles": [[0, 1, 2], [0, 2, 3]]}

    def upright(x0, x1, y):
        return [[x0, y, 0], [x1, y, 0], [x1, y, 3], [x0, y, 3]]

    # The window spans 90 degrees, and a wall behind it hides half of that.
    meshes = [quad("window", "glazing", upright(-2, 2, 2)), quad("wall", "wall", upright(0, 4, 4))]
    (tmp_path / "scene.json").write_text(json.dumps({"format_version": 1, "meshes": meshes}))
    (tmp_path / "grid.pts").write_text("0 0 1 0 0 1\n")
    shell(f"fanlight analyze scene.json --sensors grid.pts --plugin '{library('fanlight-plugin-view-out')}' --out out")
    assert pd.read_csv(tmp_path / "out/sensors.csv")[["glazed_deg", "clear_deg"]].to_numpy().tolist() == [[90, 315]]


def test_the_scikit_learn_example_gives_daylight_its_usual_efficacy(shell, tmp_path):
    shell(f"cp -r '{ROOT}/examples/plugins/lux-from-irradiance' lux && python lux/train.py '{WEATHER}'")
    (tmp_path / "log.csv").write_text("global_w_m2,diffuse_w_m2\n200,180\n800,120\n")
    shell("fanlight plugin validate lux && fanlight plugin install lux && rm -r lux")
    shell("fanlight predict log.csv --plugin lux-from-irradiance --out lux.csv")
    found = pd.read_csv(tmp_path / "lux.csv")
    assert (found["global_lux"] / found["global_w_m2"]).between(100, 125).all()
