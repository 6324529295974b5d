"""Running the `fanlight` command, which computes what a model is trained on."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from fanlight_train import InputError


def add_argument(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("FANLIGHT", "fanlight")
    parser.add_argument(
        "--fanlight", default=default, metavar="PATH", help="the command (default: $FANLIGHT or fanlight)"
    )


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument(parser)
    add = parser.add_argument
    add("--date-order", choices=["day-first", "month-first", "year-first"], help="if the table does not show it")
    add("--decimal", choices=["point", "comma"], help="the decimal mark, if the table does not show it")


def predict(args: argparse.Namespace, table: Path, out: Path, *options: str) -> list[str]:
    """Runs `fanlight predict` with the table's arguments, and prints and gives its warnings."""
    spelling = {"date-order": args.date_order, "decimal": args.decimal}
    given = [f"--{name}={value}" for name, value in spelling.items() if value]
    warnings = run(args.fanlight, "predict", *options, *given, "--out", out, "--", table)
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return warnings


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
