"""A feed-forward network in PyTorch, for datasets of millions of rows, and the tuning of an exported one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from fanlight_train import export
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Scale

#: Errors past this count by their size, not their square, so that a few odd sensors do not steer the fit.
HUBER_DELTA = 0.1


@dataclass(frozen=True)
class Network:
    """The weights and bias of each layer, with rectifiers between layers."""

    scale: Scale
    layers: Sequence[tuple[Array, Array]]

    def predict(self, x: Array) -> Array:
        x = self.scale.apply(x).astype(np.float32)
        for index, (weights, bias) in enumerate(self.layers):
            x = (np.maximum(x, 0) if index else x) @ weights + bias
        return x

    def add_to(self, graph: Graph, x: str) -> str:
        return export.add_layers(graph, export.add_scale(graph, x, self.scale), self.layers)


def _descend(parameters: list[Any], loss: Callable[[Tensor], Tensor], rows: Tensor, steps: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(parameters, rate, weight_decay=0.0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    batch = int(np.clip(len(rows) // 200, 256, 4096))
    for _ in range(steps):
        optimiser.zero_grad()
        torch.autograd.backward(loss(torch.randint(len(rows), (batch,), device=rows.device)))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()


def fit(x: Array, y: Array, weights: Array, hidden: Sequence[int], steps: int, seed: int) -> Network:
    """`weights` has one value for each of `y`. A GPU is used if there is one."""
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    scale = Scale.of(x)
    inputs, targets, importance = (
        torch.tensor(a, dtype=torch.float32, device=device) for a in (scale.apply(x), y, weights)
    )
    sizes = [x.shape[1], *hidden, y.shape[1]]
    layers = [nn.Linear(a, b) for a, b in zip(sizes, sizes[1:])]
    network = nn.Sequential(*[module for layer in layers for module in (nn.ReLU(), layer)][1:]).to(device)

    def loss(rows: Tensor) -> Tensor:
        errors = nn.functional.smooth_l1_loss(network(inputs[rows]), targets[rows], reduction="none", beta=HUBER_DELTA)
        return (errors * importance[rows]).mean()

    _descend(list(network.parameters()), loss, inputs, steps, 4e-3)
    return Network(scale, [(layer.weight.numpy(force=True).T, layer.bias.numpy(force=True)) for layer in layers])


OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Mul": torch.mul,
    "Div": torch.div,
    "MatMul": torch.matmul,
    "Relu": torch.relu,
    "Identity": lambda x: x,
    "Concat": lambda *parts: torch.cat(parts, 1),
}


def can_tune(proto: onnx.ModelProto) -> bool:
    return all(node.op_type in OPERATORS for node in proto.graph.node)


def tune(proto: onnx.ModelProto, x: Array, y: Array, steps: int, seed: int) -> onnx.ModelProto:
    """A copy whose weights have moved towards `y`, its first outputs, while being held near where they were."""
    torch.manual_seed(seed)
    nodes = proto.graph.node
    start = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in proto.graph.initializer}
    used = [name for node in nodes if node.op_type in ("MatMul", "Add") for name in node.input]
    free = {name: nn.Parameter(start[name].clone()) for name in used if name in start}
    inputs, targets = torch.tensor(x, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)

    def forward(rows: Tensor) -> Tensor:
        values = {**start, **free, proto.graph.input[0].name: rows}
        for node in nodes:
            values[node.output[0]] = OPERATORS[node.op_type](*(values[name] for name in node.input))
        return values[proto.graph.output[0].name]

    def loss(rows: Tensor) -> Tensor:
        error = nn.functional.smooth_l1_loss(forward(inputs[rows])[:, : y.shape[1]], targets[rows], beta=HUBER_DELTA)
        drift = torch.stack([(value - start[name]).square().sum() for name, value in free.items()]).sum()
        return error + drift * 10 / len(inputs)

    _descend(list(free.values()), loss, inputs, steps, 5e-4)
    tuned = onnx.ModelProto()
    tuned.CopyFrom(proto)
    for tensor in tuned.graph.initializer:
        if tensor.name in free:
            tensor.CopyFrom(numpy_helper.from_array(free[tensor.name].numpy(force=True), tensor.name))
    export.check(tuned, x, forward(inputs).numpy(force=True))
    return tuned
