"""The usual exports of each library, run as plugins, against onnxruntime."""

import os
import subprocess

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from onnx import helper
from onnx_models import FEATURES, MODELS, export, one_node, rows
from skl2onnx import to_onnx
from sklearn import compose, linear_model, pipeline, preprocessing, tree

NAMES = [f"x{index}" for index in range(FEATURES)]


def predict(folder, model, table, inputs, outputs):
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "plugin.toml").write_text(
        'format_version = 1\nid = "model"\nversion = "1"\ntakes = "rows"\n'
        f'[model]\nfile = "model.onnx"\nsource = "columns"\ninputs = [{", ".join(inputs)}]\n'
        f"outputs = [{', '.join(outputs)}]\n"
    )
    table.to_csv(folder / "in.csv", index=False)
    command = [os.environ["FANLIGHT"], "predict", "in.csv", "--plugin", ".", "--out", "out.csv"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return pd.read_csv(folder / "out.csv") if run.returncode == 0 else run.stderr


def named(names, more=""):
    return [f'{{name = "{name}"{more}}}' for name in names]


def reference(model, x):
    """Each column of each output, as onnxruntime gives it."""
    session = onnxruntime.InferenceSession(model.SerializeToString())
    given = session.get_inputs()[0]
    x = x.astype(np.float64 if "double" in given.type else np.float32)
    runs = [session.run(None, {given.name: batch}) for batch in (x[:, None] if given.shape[0] == 1 else [x])]
    columns = []
    for parts in zip(*runs):
        arrays = [[list(row.values()) for row in part] if isinstance(part, list) else part for part in parts]
        columns.extend(np.concatenate(arrays).reshape(len(x), -1).T)
    return columns


@pytest.mark.parametrize("name", MODELS)
def test_an_export_matches_onnxruntime(name, tmp_path):
    model = export(name)
    # Enough rows for the batch that forests use, and a padded one after it.
    x = rows(2100 if "forest" in name else 300, 1, blanks=MODELS[name][1])
    expected = reference(model, x)
    outputs = [f"y{index}" for index in range(len(expected))]
    table = pd.DataFrame(x.astype(float), columns=NAMES)
    found = predict(tmp_path, model, table, named(NAMES, ", may_be_blank = true"), named(outputs, ', unit = ""'))
    assert not isinstance(found, str), found
    for output, column in zip(outputs, expected):
        if column.dtype == object:
            assert list(found[output]) == list(column)
        else:
            np.testing.assert_allclose(found[output], column, rtol=0, atol=1e-4)


def test_a_pipeline_takes_a_data_frame_with_text(tmp_path):
    table = pd.DataFrame({"facing": ["north", "south", "east"] * 10, "depth": np.arange(30, dtype=np.float32)})
    table["facing"] = table["facing"].astype(object)
    encoder = compose.make_column_transformer((preprocessing.OneHotEncoder(), ["facing"]), remainder="passthrough")
    fitted = pipeline.make_pipeline(encoder, linear_model.Ridge()).fit(table, table.index % 3 + table["depth"] / 7)
    found = predict(tmp_path, to_onnx(fitted, table[:1]), table, named(table), named(["y"], ', unit = "%"'))
    np.testing.assert_allclose(found["y"], fitted.predict(table), atol=1e-4)


def test_blanks_ranges_classes_and_the_calendar(tmp_path):
    table = pd.DataFrame({"time": ["2024-03-03 06:30"] * 3, "A": [1, None, 9], "b": [0, 1, 1]})
    inputs = ['{name = "a", maximum = 5}', *named(["b", "hour_of_day", "day_of_week", "day_of_year"])]
    outputs = ['{name = "low", unit = "", maximum = 4}', '{name = "state", unit = "", classes = ["off", "on"]}']
    outputs += named(["hour", "weekday", "day"], ', unit = ""')
    found = predict(tmp_path, one_node(helper.make_node("Identity", ["x"], ["y"])), table, inputs, outputs)
    assert found.iloc[:, 3:].astype(object).fillna("").to_numpy().tolist() == [
        [1, "off", 6.5, 6, 63, ""],
        [""] * 6,
        [4, "on", 6.5, 6, 63, "a"],
    ]


@pytest.mark.parametrize(
    ("operator", "inputs", "output", "cause"),
    [
        ("Det", NAMES, "", "does not support: Det"),
        ("Relu", NAMES[1:], "", "takes 5 inputs, but the manifest lists 4"),
        ("Relu", ["depth", *NAMES[1:]], "", 'needs the column "depth"'),
        ("Relu", NAMES, ", index = 5", "is not among the model's"),
    ],
)
def test_a_mistake_is_named(operator, inputs, output, cause, tmp_path):
    model, table = one_node(helper.make_node(operator, ["x"], ["y"])), pd.DataFrame(rows(3, 0), columns=NAMES)
    assert cause in predict(tmp_path, model, table, named(inputs), named(["y"], f', unit = ""{output}'))


def test_a_forest_that_lost_its_other_targets_is_refused(tmp_path):
    x = rows(50, 0).astype(np.float32)
    model = to_onnx(tree.DecisionTreeRegressor(max_depth=2, random_state=0).fit(x, x[:, :2]), x[:1])
    (target_ids,) = (found for node in model.graph.node for found in node.attribute if found.name == "target_ids")
    target_ids.ints[:] = [0] * len(target_ids.ints)
    refusal = predict(tmp_path, model, pd.DataFrame(x, columns=NAMES), named(NAMES), named(["y"], ', unit = ""'))
    assert "every leaf on the first" in refusal
