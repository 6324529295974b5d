"""Reads a dataset's floors, and cuts random batches from them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from fanlight_train import InputError

Floor = NDArray[np.float32]

FORMAT_VERSION = 1
TARGETS = ("df", "da", "cda", "udi", "mean_lux")
SPLITS = ("train", "val", "test")
CROP = 48


@dataclass(frozen=True)
class Dataset:
    folder: Path
    channels: list[str]
    channels_version: int

    @classmethod
    def open(cls, folder: Path) -> Dataset:
        path = folder / "pairs.json"
        try:
            index = json.loads(path.read_text(encoding="utf-8"))
            if index["format_version"] != FORMAT_VERSION or tuple(index["targets"]) != TARGETS:
                raise InputError(f"{path}: not format version {FORMAT_VERSION}")
            return cls(folder, index["channels"], index["channels_version"])
        except (FileNotFoundError, ValueError, KeyError) as error:
            raise InputError(f"{path}: {error}; `fanlight dataset --images` writes it") from error

    def paths(self, split: str) -> list[Path]:
        paths = sorted((self.folder / "channels" / split).glob("*.npy"))
        if not paths:
            raise InputError(f"{self.folder}: there are no floors in the {split} split")
        return paths

    def read(self, path: Path) -> Floor:
        """The channels, then the targets."""
        planes: Floor = np.load(path)
        if planes.ndim != 3 or len(planes) != len(self.channels) + len(TARGETS):
            raise InputError(f"{path}: not the planes that pairs.json names")
        return planes


class Crops:
    """Floors of any size, held as one list of pixels on the device."""

    def __init__(self, floors: Sequence[Floor], device: torch.device) -> None:
        blank = np.zeros((1, len(floors[0])), np.float32)
        pixels = np.concatenate([blank, *(floor.reshape(len(floor), -1).T for floor in floors)])
        self.pixels = torch.from_numpy(pixels).to(device)
        self.sizes = torch.tensor([floor.shape[1:] for floor in floors], device=device)
        areas = self.sizes.prod(1)
        self.starts = 1 + areas.cumsum(0) - areas
        self.chances = areas.clamp(min=CROP * CROP).float()

    def batch(self, count: int, dice: torch.Generator) -> torch.Tensor:
        """Squares at random places, mirrored and turned, with zeros beyond each floor."""
        floors = torch.multinomial(self.chances, count, replacement=True, generator=dice)
        draws = torch.rand(count, 5, generator=dice, device=dice.device)
        sizes = self.sizes[floors]
        steps = torch.arange(CROP, device=dice.device)
        lines = ((sizes - CROP) * draws[:, :2]).round().long()[:, :, None] + steps
        lines = torch.where(draws[:, 2:4, None] < 0.5, lines, lines.flip(2))
        within = (lines >= 0) & (lines < sizes[:, :, None])
        index = self.starts[floors, None, None] + lines[:, 0, :, None] * sizes[:, 1, None, None] + lines[:, 1, None, :]
        index = index * (within[:, 0, :, None] & within[:, 1, None, :])
        index = torch.where(draws[:, 4, None, None] < 0.5, index, index.transpose(1, 2))
        return self.pixels[index].permute(0, 3, 1, 2)
