"""The `fanlight-train` command. Only the subcommand that is asked for is imported, since PyTorch is slow to load."""

from __future__ import annotations

import argparse
import ast
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from fanlight_train import InputError


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="fanlight-train", description="Fit models and export them as plugins.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for path in sorted((Path(__file__).parent / "commands").glob("[a-z]*.py")):
        name = path.stem.replace("_", "-")
        text = ast.get_docstring(ast.parse(path.read_text(encoding="utf-8"))) or name
        subparser = subparsers.add_parser(name, help=text.splitlines()[0], description=text)
        if name in argv[:1]:
            module = importlib.import_module(f"fanlight_train.commands.{path.stem}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
