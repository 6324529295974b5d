"""Writing an ONNX graph one operator at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import compose, helper, numpy_helper

OPSETS = {"": 17, "ai.onnx.ml": 3}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> str:
        """Adds an operator and gives its last output's name. An input is a name or a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        results = [f"v{len(self.nodes)}_{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results[-1]

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array.astype("i8" if array.dtype.kind == "i" else "f4"), name))
        return name

    def inline(self, model: onnx.ModelProto, x: str) -> str:
        """Adds a whole model with one input, and gives its last output's name."""
        graph = compose.add_prefix(model, f"m{len(self.nodes)}_").graph
        self.nodes += [helper.make_node("Identity", [x], [graph.input[0].name]), *graph.node]
        self.constants += graph.initializer
        return str(graph.output[-1].name)

    def model(self, inputs: Mapping[str, int], outputs: Mapping[str, tuple[str, int]]) -> onnx.ModelProto:
        """Inputs are named with their widths; outputs with their value and width. All are float rows."""

        def rows(name: str, width: int) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", width])

        ends = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        graph = helper.make_graph(
            self.nodes + ends,
            "fanlight",
            [rows(name, width) for name, width in inputs.items()],
            [rows(name, width) for name, (_, width) in outputs.items()],
            self.constants,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8, producer_name="fanlight-train")
