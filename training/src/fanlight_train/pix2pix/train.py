"""Trains the generator as a conditional GAN with an L1 loss."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from fanlight_train import InputError
from fanlight_train.pix2pix.floors import TARGETS, Crops, Floor
from fanlight_train.pix2pix.networks import Generator, critic, squeeze

# The share of the L1 loss that each of TARGETS has.
SHARES = (0.2, 0.45, 0.1, 0.15, 0.1)
# pix2pix weighs L1 by 100 on a scale from -1 to 1.
L1_WEIGHT = 200.0
# The share of floors shown without their climate, so that daylight factors need no weather file.
NO_WEATHER = 0.04
RATE = 3e-3
CHECKPOINT_STEPS = 500


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch: int
    adversarial: float
    seed: int


def train(
    floors: Sequence[Floor], names: Sequence[str], recipe: Recipe, checkpoint: Path, device: torch.device
) -> Generator:
    """Goes on from `checkpoint` if it is there. Each step has its own seed, so a break changes nothing."""
    torch.manual_seed(recipe.seed)
    torch.backends.cudnn.benchmark = True
    count = len(names)
    generator, judge = Generator(names).to(device), critic(count + len(TARGETS)).to(device)
    for_generator = torch.optim.AdamW(generator.parameters(), betas=(0.9, 0.99), fused=True)
    for_judge = torch.optim.AdamW(judge.parameters(), betas=(0.5, 0.999), fused=True)
    parts: dict[str, torch.nn.Module | torch.optim.Optimizer]
    parts = {"generator": generator, "judge": judge, "for_generator": for_generator, "for_judge": for_judge}
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        if saved["recipe"] != asdict(recipe):
            raise InputError(f"{checkpoint}: it was made with {saved['recipe']}; give those, or another --out")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        first = saved["step"]
        print(f"resuming at step {first}", file=sys.stderr)

    crops = Crops(floors, device)
    dice = torch.Generator(device)
    shares = torch.tensor(SHARES, device=device)[:, None, None]
    # The channels from this one on, and every target but the first, depend on the climate.
    climate = names.index("daylit_share")
    planes = torch.arange(count + len(TARGETS), device=device)[:, None, None]
    timeless = (planes < climate) | (planes == count)
    for step in range(first, recipe.steps):
        dice.manual_seed(recipe.seed * 2**32 + step)
        rate = RATE * min(1, (step + 1) / 100) * (1 + math.cos(math.pi * step / recipe.steps)) / 2
        for_generator.param_groups[0]["lr"], for_judge.param_groups[0]["lr"] = rate, rate / 15
        kept = timeless | (torch.rand(recipe.batch, 1, 1, 1, generator=dice, device=device) > NO_WEATHER)
        batch = crops.batch(recipe.batch, dice) * kept
        channels, truth = batch[:, :count], squeeze(batch[:, count:])
        counted = channels[:, :1] * kept[:, count:]

        answer = generator(channels)
        found, log_error = answer[:, :-1], 10 * answer[:, -1:]
        # A share that the export clamps to the truth is no error.
        found = torch.where((truth == 0) & (found < 0), 0, found) * counted
        errors = (found - truth).abs()
        pixels = channels[:, 0].sum().clamp(min=1)
        l1 = (errors * shares).sum() / pixels
        variance = (100 * errors[:, 1:2].detach()) ** 2 + 0.1
        surprise = ((log_error + variance * torch.exp(-2 * log_error.clamp(min=-2)) / 2) * counted[:, 1:2]).sum()
        loss = L1_WEIGHT * l1 + 0.1 * surprise / pixels
        if recipe.adversarial > 0:
            fake, real = torch.cat([channels, found], 1), torch.cat([channels, truth], 1)
            _descend(for_judge, (_miss(judge(fake.detach()), 0) + _miss(judge(real), 1)) / 2)
            loss = loss + recipe.adversarial * _miss(judge(fake), 1)
        _descend(for_generator, loss)

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == recipe.steps:
            print(f"step {step + 1}: DA error {100 * errors[:, 1].sum() / pixels:.2f}", file=sys.stderr)
            state = {name: part.state_dict() for name, part in parts.items()}
            aside = checkpoint.with_suffix(".part")
            torch.save({**state, "step": step + 1, "recipe": asdict(recipe)}, aside)
            aside.replace(checkpoint)
    return generator.cpu().eval()


def _miss(verdicts: Tensor, wanted: float) -> Tensor:
    return (verdicts - wanted).square().mean()


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    weights = optimiser.param_groups[0]["params"]
    optimiser.zero_grad()
    torch.autograd.backward(loss, inputs=weights)
    torch.nn.utils.clip_grad_norm_(weights, 20.0)
    optimiser.step()
