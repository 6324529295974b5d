"""The .NET library and both add-ins, against the real native library: on .NET 8, and as net48 on Mono."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@pytest.mark.parametrize(("framework", "runtime", "suffix"), [("net8.0", "dotnet", "dll"), ("net48", "mono", "exe")])
def test_the_library_and_the_add_ins(framework, runtime, suffix, tmp_path):
    dotnet, runtime, fanlight = program("dotnet"), Path(program(runtime)), Path(os.environ["FANLIGHT"]).resolve()
    # An empty source: neither the library nor its tests may need a package.
    options = ["--source", tmp_path, "--artifacts-path", tmp_path / "build", f"-p:TargetFrameworks={framework}"]
    if framework == "net48":
        options.append(f"-p:Net48Assemblies={runtime.resolve().parents[1] / 'lib/mono/4.8-api'}")
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    run(dotnet, "build", ROOT / "bindings/dotnet/Tests", "-m:1", "--disable-build-servers", *options, **quiet)
    (tests,) = (tmp_path / "build/bin").rglob(f"Fanlight.Tests.{suffix}")
    for native in [fanlight, *fanlight.parent.glob("*fanlight_c.*")]:
        shutil.copy(native, tests.parent)

    run(
        fanlight, "analyze", EXAMPLES / "room.json", "--weather", EXAMPLES / "greensboro.epw", "--out", tmp_path / "out"
    )
    output = run(runtime, tests, EXAMPLES, tmp_path / "out/result.json", TMPDIR=str(tmp_path), **quiet)
    assert re.fullmatch(r"[1-9]\d+ passed, 0 failed", output.splitlines()[-1])
