"""The compact generator and its critic."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from fanlight_train.pix2pix.floors import TARGETS

OUTPUTS = {"df": "%", "da": "%", "cda": "%", "udi": "%", "mean_lux": "lx", "da_error": "%"}
# The `df` and `mean_lux` channels hold ln(1 + value / knee) / 4.
KNEES = {"df": 0.1, "mean_lux": 20.0}
# The sides of the generator's input are multiples of this.
STRIDE = 4


def squeeze(targets: Tensor) -> Tensor:
    """Targets on the scale of the channels of the same names."""
    planes = zip(TARGETS, targets.unbind(1), strict=True)
    return torch.stack([torch.log1p(plane / KNEES[n]) / 4 if n in KNEES else plane / 100 for n, plane in planes], 1)


def _layer(before: int, after: int, size: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, size, stride, (size - 1) // 2), nn.ReLU())


class Generator(nn.Module):
    """A U-Net that corrects the channels' rough estimate of each target.

    It has no normalisation and sees under 32 pixels each way, so tiles give the same answer as a whole floor.
    """

    def __init__(self, channels: Sequence[str]) -> None:
        super().__init__()
        self.stem = _layer(len(channels), 16, 1)
        self.down = nn.Sequential(_layer(16, 32, 4, 2), _layer(32, 32, 3))
        self.deep = nn.Sequential(_layer(32, 48, 4, 2), _layer(48, 48, 3), _layer(48, 48, 3))
        self.deep_up = nn.ConvTranspose2d(48, 32, 2, 2)
        self.merge = _layer(32, 32, 3)
        self.up = nn.ConvTranspose2d(32, 16, 2, 2)
        self.near = _layer(16, 16, 3)
        self.head = nn.Sequential(_layer(len(channels) + 16, 48, 1), _layer(48, 32, 1))
        self.last = nn.Conv2d(32, len(OUTPUTS), 1)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, nonlinearity="relu")
        nn.init.zeros_(self.last.weight)
        picks = torch.zeros(len(OUTPUTS), len(channels), 1, 1)
        picks[range(len(TARGETS)), [channels.index(name) for name in TARGETS]] = 1
        self.priors: Tensor
        self.register_buffer("priors", picks, persistent=False)

    def forward(self, channels: Tensor) -> Tensor:
        """The squeezed targets, and then a tenth of the log of DA's standard error in points."""
        fine = self.stem(channels)
        half = self.down(fine)
        half = self.merge(half + self.deep_up(self.deep(half)))
        changes: Tensor = self.last(self.head(torch.cat([channels, self.near(fine + self.up(half))], 1)))
        return nn.functional.conv2d(channels, self.priors) + 0.1 * changes


class Finished(nn.Module):
    """A generator that gives `OUTPUTS` in their units, and no light where no photon came."""

    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator
        # One formula for all planes keeps the graph short, and so quick to prepare: a exp(bx) + cx + d.
        rows = [(0, 3, KNEES[n], 4, 0, -KNEES[n]) if n in KNEES else (0, 1, 0, 0, 100, 0) for n in TARGETS]
        self.terms = torch.tensor([*rows, (-1, 0.35, 1, 10, 0, 0)]).T[:, None, :, None, None].unbind()

    def forward(self, channels: Tensor) -> Tensor:
        least, most, a, b, c, d = self.terms
        x = torch.minimum(torch.maximum(self.generator(channels), least), most)
        is_lit = nn.functional.conv2d(channels, 1000 * self.generator.priors[:1]).clamp(max=1)
        return (a * torch.exp(b * x) + c * x + d).relu() * is_lit


def critic(planes: int) -> nn.Module:
    """A PatchGAN: each output judges a square of 22 pixels."""
    return nn.Sequential(
        nn.Conv2d(planes, 32, 4, 2, 1),
        nn.LeakyReLU(0.2),
        nn.Conv2d(32, 64, 4, 2, 1),
        nn.LeakyReLU(0.2),
        nn.Conv2d(64, 1, 4, 1, 1),
    )
