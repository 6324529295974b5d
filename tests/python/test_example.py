"""The example building is what its generator writes, and is valid IFC."""

import subprocess
import sys
from pathlib import Path

import ifcopenshell
import ifcopenshell.validate

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_the_committed_office_is_the_generated_one(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_office.py", tmp_path / "office.ifc"], check=True)
    assert (tmp_path / "office.ifc").read_text() == (EXAMPLES / "office.ifc").read_text()


def test_the_office_follows_the_schema():
    log = ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(ifcopenshell.open(EXAMPLES / "office.ifc"), log)
    assert not log.statements
