"""Writing a plugin folder: manifest, model and model card."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import tomli_w

MANIFEST = "plugin.toml"
MODEL = "model.onnx"
CARD = "README.md"


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes all of `files` aside, then moves them into `folder`. Other files there are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as aside:
        for name, contents in files.items():
            Path(aside, name).write_bytes(contents)
        for name in files:
            Path(aside, name).replace(folder / name)


def write_plugin(
    folder: Path,
    manifest: Mapping[str, Any],
    model: onnx.ModelProto,
    card: str,
    extra: Mapping[str, bytes] | None = None,
) -> None:
    """A folder that `fanlight plugin install` and `--plugin` take."""
    text = tomli_w.dumps({"format_version": 1, **manifest})
    write_files(
        folder, {MODEL: model.SerializeToString(), CARD: card.encode(), **(extra or {}), MANIFEST: text.encode()}
    )


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = [f"{cell:.4g}" if isinstance(cell, float) else str(cell).replace("|", "\\|") for cell in cells]
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def model_card(title: str, summary: str, sections: Mapping[str, str]) -> str:
    return "\n\n".join([f"# {title}", summary, *(f"## {name}\n\n{text}" for name, text in sections.items())]) + "\n"
