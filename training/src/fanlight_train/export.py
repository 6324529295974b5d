"""Fitted models as ONNX, checked against the originals.

Trees go through skl2onnx. The rest are written as plain matrix operators, which run at any batch size.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import Ridge
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from fanlight_train import InputError
from fanlight_train.graph import OPSETS, Graph
from fanlight_train.learners import Array, Ensemble, Fitted, Model, Scale


def to_onnx(model: Model, x: Array) -> onnx.ModelProto:
    """A graph from `features` to `outputs`, both float rows, that agrees with `model` on the rows `x`."""
    x = np.asarray(x[:: max(1, len(x) // 2000)], np.float32)
    expected = model.predict(x)
    graph = Graph()
    value = add_model(graph, model, "features")
    proto = graph.model({"features": x.shape[1]}, {"outputs": (value, expected.shape[1])})
    check(proto, x, expected)
    return proto


def run(proto: onnx.ModelProto, x: Array) -> Array:
    """The first output of a graph with one input."""
    session = onnxruntime.InferenceSession(proto.SerializeToString(), providers=["CPUExecutionProvider"])
    return np.asarray(session.run(None, {session.get_inputs()[0].name: np.asarray(x, np.float32)})[0])


def check(proto: onnx.ModelProto, x: Array, expected: Array) -> None:
    """Refuses a graph whose answers differ from `expected` by more than single precision explains."""
    onnx.checker.check_model(proto)
    found = run(proto, x)
    tolerance = 2e-3 * expected.std(axis=0) + 1e-4 * np.abs(expected) + 1e-5
    # A row that lies on a split, or between two equally near neighbours, may fall either way.
    if found.shape != expected.shape or np.mean(np.abs(found - expected) <= tolerance) < 0.98:
        raise InputError("the exported ONNX model does not give the fitted model's answers")


def add_model(graph: Graph, model: Model, x: str) -> str:
    """Adds a fitted model or an ensemble to `graph`. Any other model brings its own `add_to(graph, x)`."""
    if isinstance(model, Ensemble):
        pairs = zip(model.members, model.weights)
        return graph.op("Sum", *[graph.op("Mul", add_model(graph, member, x), weight) for member, weight in pairs])
    if not isinstance(model, Fitted):
        return str(getattr(model, "add_to")(graph, x))  # noqa: B009
    if model.x_scale:
        x = add_scale(graph, x, model.x_scale)
    y = _add_estimator(graph, model.estimator, x, len(model.y_scale.mean))
    return graph.op("Add", graph.op("Mul", y, model.y_scale.deviation), model.y_scale.mean)


def add_scale(graph: Graph, x: str, scale: Scale) -> str:
    return graph.op("Mul", graph.op("Sub", x, scale.mean), 1 / scale.deviation)


def add_layers(graph: Graph, x: str, layers: Iterable[tuple[Array, Array]]) -> str:
    for index, (weights, bias) in enumerate(layers):
        x = affine(graph, graph.op("Relu", x) if index else x, weights, bias)
    return x


def affine(graph: Graph, x: str, weights: Array, bias: Any) -> str:
    return graph.op("Add", graph.op("MatMul", x, weights), np.asarray(bias, float))


def _add_estimator(graph: Graph, estimator: Any, x: str, width: int) -> str:
    if isinstance(estimator, MultiOutputRegressor):
        return graph.op("Concat", *[_add_estimator(graph, each, x, 1) for each in estimator.estimators_], axis=1)
    if isinstance(estimator, Ridge):
        return affine(graph, x, estimator.coef_.reshape(width, -1).T, estimator.intercept_)
    if isinstance(estimator, MLPRegressor):
        return add_layers(graph, x, zip(estimator.coefs_, estimator.intercepts_))
    if isinstance(estimator, SVR):
        if not len(estimator.support_):
            return affine(graph, x, np.zeros((estimator.n_features_in_, 1)), estimator.intercept_)
        kernel = graph.op("Exp", closeness(graph, x, estimator.support_vectors_, estimator.gamma))
        return affine(graph, kernel, estimator.dual_coef_.T, estimator.intercept_)
    if isinstance(estimator, GaussianProcessRegressor):
        gamma = 0.5 / estimator.kernel_.k1.length_scale**2
        kernel = graph.op("Exp", closeness(graph, x, estimator.X_train_, gamma))
        return graph.op("MatMul", kernel, estimator.alpha_.reshape(-1, width))
    if isinstance(estimator, KNeighborsRegressor):
        nearest = graph.op("TopK", closeness(graph, x, estimator._fit_X, 1.0), [estimator.n_neighbors], outputs=2)
        neighbours = graph.op("Gather", estimator._y.reshape(-1, width), nearest)
        return graph.op("ReduceMean", neighbours, axes=[1], keepdims=0)
    return graph.op("Reshape", graph.inline(_trees(estimator), x), [-1, width])


def closeness(graph: Graph, x: str, points: Array, gamma: float) -> str:
    """Minus `gamma` times the squared distance from each row to each point."""
    cross = affine(graph, x, 2 * gamma * points.T, -gamma * (points**2).sum(axis=1))
    return graph.op("Sub", cross, graph.op("MatMul", graph.op("Mul", x, x), np.full((points.shape[1], 1), gamma)))


def _trees(estimator: Any) -> onnx.ModelProto:
    from skl2onnx import to_onnx as convert  # Slow to import, and only trees need it.

    proto: onnx.ModelProto = convert(estimator, np.zeros((1, estimator.n_features_in_), "f4"), target_opset=OPSETS)
    for node in proto.graph.node:
        # Optional, and a quarter of the file.
        unused = [a for a in node.attribute if a.name == "nodes_hitrates"]
        for attribute in unused:
            node.attribute.remove(attribute)
    return proto
