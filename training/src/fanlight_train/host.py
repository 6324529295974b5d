"""Running the `fanlight` command, which computes what a model is trained on."""

from __future__ import annotations

import argparse
import os
import subprocess

from fanlight_train import InputError


def add_argument(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("FANLIGHT", "fanlight")
    parser.add_argument(
        "--fanlight", default=default, metavar="PATH", help="the command (default: $FANLIGHT or fanlight)"
    )


def run(fanlight: str, *arguments: object) -> list[str]:
    """Gives the command's warnings. Its error becomes ours."""
    try:
        done = subprocess.run([fanlight, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False)
    except FileNotFoundError:
        raise InputError(f"there is no command {fanlight!r}; install it, or give its path with --fanlight") from None
    lines = done.stderr.splitlines()
    if done.returncode:
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        raise InputError(errors[0] if errors else f"{fanlight} ended with status {done.returncode}")
    return [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]
