import numpy as np
from fanlight_train import export, network
from fanlight_train.graph import Graph


def test_a_network_with_a_skip_connection_is_tuned():
    graph = Graph()
    skipped = graph.op("Add", "x", export.affine(graph, "x", np.zeros((1, 1)), [0.0]))
    x = np.linspace(-1, 1, 2000, dtype=np.float32)[:, None]
    tuned = network.tune(graph.model({"x": 1}, {"y": (skipped, 1)}), x, x + 0.02, steps=300, seed=0)
    assert np.abs(export.run(tuned, x) - x - 0.02).max() < 0.005
