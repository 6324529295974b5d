"""The standard pix2pix generator (Isola et al., 2017) with seeded weights, exported as its users export it."""

import warnings

import torch
from torch import nn

MANIFEST = """format_version = 1
id = "standard-unet"
version = "1"
takes = "scene"

[model]
file = "model.onnx"
source = "image"
inputs = [{ name = "red" }, { name = "green" }, { name = "blue" }]
outputs = [{ name = "red", unit = "" }, { name = "green", unit = "" }, { name = "blue", unit = "" }]
"""


class Level(nn.Module):
    """One halving and doubling of the image, around the levels within it."""

    def __init__(self, outer, widths, is_outermost=False):
        super().__init__()
        inner, *rest = widths
        down = [nn.Conv2d(outer, inner, 4, 2, 1)]
        up = [nn.ReLU(), nn.ConvTranspose2d(2 * inner if rest else inner, outer, 4, 2, 1)]
        if is_outermost:
            up.append(nn.Tanh())
        else:
            down = [nn.LeakyReLU(0.2), *down, *([nn.InstanceNorm2d(inner, affine=True)] if rest else [])]
            up.append(nn.InstanceNorm2d(outer, affine=True))
        self.layers = nn.Sequential(*down, *([Level(inner, rest)] if rest else []), *up)
        self.is_outermost = is_outermost

    def forward(self, x):
        return self.layers(x) if self.is_outermost else torch.cat([x, self.layers(x)], 1)


def write_plugin(folder, width=64, options=""):
    """At the usual width it has 54 million weights."""
    torch.manual_seed(0)
    generator = Level(3, [width * n for n in (1, 2, 4, 8, 8, 8, 8, 8)], is_outermost=True).eval()
    folder.mkdir()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(generator, (torch.zeros(1, 3, 512, 512),), folder / "model.onnx", dynamo=False)
    (folder / "plugin.toml").write_text(f"{MANIFEST}\n[model.options]\n{options}")
