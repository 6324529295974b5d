"""Small models as their libraries usually export them."""

import io
import warnings

import lightgbm
import numpy as np
import onnx
import onnxmltools
import torch
import xgboost
from onnx import TensorProto, helper, numpy_helper
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import (
    compose,
    decomposition,
    ensemble,
    gaussian_process,
    impute,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.pipeline import make_pipeline

FEATURES = 5


def rows(count, seed, blanks=False):
    """The first column holds four categories."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(count, FEATURES)).astype(np.float32)
    x[:, 0] = rng.integers(0, 4, count)
    if blanks:
        x[:, 1:][rng.random((count, FEATURES - 1)) < 0.1] = np.nan
    return x


def training(target, blanks):
    x = rows(200, 0, blanks)
    known = np.nan_to_num(x, nan=2.0)
    y = np.sin(known[:, 1]) + known[:, 2] * known[:, 3] + known[:, 0] % 2
    three = np.digitize(y, [0, 1])
    return x, {
        "number": y,
        "numbers": np.column_stack([y, known[:, 4], -y]),
        "two": (y > 0.5).astype(int),
        "three": three,
        "words": np.array(["dim", "fine", "glare"])[three],
    }[target]


def sklearn(model, target="number", blanks=False, dtype=np.float32):
    def export():
        x, y = training(target, blanks)
        return to_onnx(model.fit(x.astype(dtype), y), x[:1].astype(dtype))

    return export, blanks


def booster(model, target="number", **fit):
    def export():
        convert = onnxmltools.convert_xgboost if "XGB" in type(model).__name__ else onnxmltools.convert_lightgbm
        model.fit(*training(target, True), **fit)
        return convert(model, initial_types=[("x", FloatTensorType([None, FEATURES]))])

    return export, True


def dense():
    nn = torch.nn
    layers = [nn.Linear(FEATURES, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Dropout(), nn.LayerNorm(16), nn.SiLU()]
    return nn.Sequential(*layers, nn.Linear(16, 2))


class Recurrent(torch.nn.Module):
    """Reads a row as the steps of one series."""

    def __init__(self):
        super().__init__()
        self.lstm, self.gru = torch.nn.LSTM(1, 4, batch_first=True), torch.nn.GRU(1, 4, batch_first=True)

    def forward(self, x):
        return (self.lstm(x[..., None])[0] + self.gru(x[..., None])[0])[:, -1]


def pytorch(network, **options):
    def export():
        torch.manual_seed(0)
        file, row = io.BytesIO(), torch.zeros(1, FEATURES)
        torch.onnx.export(network().eval(), (row,), file, dynamo=False, input_names=["x"], **options)
        return onnx.load_from_string(file.getvalue())

    return export, False


def one_node(node):
    x, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, n]) for name, n in [("x", FEATURES), ("y", 1)]
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 5)]
    return helper.make_model(helper.make_graph([node], "model", [x], [y]), opset_imports=opsets, ir_version=10)


def tree_ensemble():
    """No library exports this newer operator yet."""

    def tensor(values, dtype=np.float32):
        return numpy_helper.from_array(np.array(values, dtype))

    node = helper.make_node(
        "TreeEnsemble",
        ["x"],
        ["y"],
        domain="ai.onnx.ml",
        n_targets=1,
        tree_roots=[0],
        nodes_featureids=[0, 1, 2],
        nodes_modes=tensor([6, 2, 1], np.uint8),
        nodes_splits=tensor([0, 0.5, -0.2]),
        membership_values=tensor([1, 3, np.nan]),
        nodes_truenodeids=[1, 0, 2],
        nodes_trueleafs=[0, 1, 1],
        nodes_falsenodeids=[2, 1, 3],
        nodes_falseleafs=[0, 1, 1],
        leaf_targetids=[0, 0, 0, 0],
        leaf_weights=tensor([1, 2, 3, 4]),
    )
    return one_node(node)


def scaled(model):
    return make_pipeline(preprocessing.StandardScaler(), model)


def encoded(encoder, model):
    return make_pipeline(compose.make_column_transformer((encoder, [0]), remainder="passthrough"), model)


FEW = {"n_estimators": 12, "random_state": 0}
NETWORK = {"hidden_layer_sizes": (16, 8), "max_iter": 20, "random_state": 0}
LIGHT = {"verbose": -1, "n_jobs": 1, "min_child_samples": 5, **FEW}

# For each name: the export, and whether the model takes blanks.
MODELS = {
    "tree": sklearn(tree.DecisionTreeRegressor(random_state=0)),
    "forest": sklearn(scaled(ensemble.RandomForestRegressor(**FEW))),
    "forest-of-three-targets": sklearn(ensemble.ExtraTreesRegressor(**FEW), "numbers"),
    "forest-of-two-classes": sklearn(ensemble.RandomForestClassifier(n_estimators=11, random_state=0), "two"),
    "forest-of-words": sklearn(ensemble.RandomForestClassifier(max_depth=4, **FEW), "words"),
    "boosting": sklearn(ensemble.GradientBoostingRegressor(**FEW)),
    "boosting-of-two-classes": sklearn(ensemble.GradientBoostingClassifier(**FEW), "two"),
    "boosting-of-three-classes": sklearn(ensemble.GradientBoostingClassifier(**FEW), "three"),
    "histogram-boosting": sklearn(ensemble.HistGradientBoostingRegressor(max_iter=12), blanks=True),
    "adaboost": sklearn(ensemble.AdaBoostRegressor(n_estimators=4, random_state=0)),
    "bagging": sklearn(ensemble.BaggingRegressor(n_estimators=3, random_state=0)),
    "voting": sklearn(ensemble.VotingRegressor([("a", linear_model.Ridge()), ("b", svm.SVR())])),
    "svr": sklearn(scaled(svm.SVR())),
    "svr-polynomial": sklearn(svm.SVR(kernel="poly", coef0=1)),
    "svr-linear": sklearn(svm.SVR(kernel="linear")),
    "svc-of-two-classes": sklearn(svm.SVC(), "two"),
    "svc-of-three-classes": sklearn(svm.SVC(), "three"),
    "svc-with-probabilities": sklearn(svm.SVC(probability=True, random_state=0), "words"),
    "one-class-svm": sklearn(svm.OneClassSVM()),
    "imputed-ridge": sklearn(make_pipeline(impute.SimpleImputer(), linear_model.Ridge()), "numbers", blanks=True),
    "logistic": sklearn(linear_model.LogisticRegression(), "two"),
    "logistic-of-words": sklearn(linear_model.LogisticRegression(), "words"),
    "naive-bayes": sklearn(naive_bayes.GaussianNB(), "three"),
    "neighbours": sklearn(neighbors.KNeighborsRegressor()),
    "neighbours-of-three-classes": sklearn(neighbors.KNeighborsClassifier(), "three"),
    "gaussian-process": sklearn(gaussian_process.GaussianProcessRegressor(alpha=0.1), dtype=np.float64),
    "network": sklearn(scaled(neural_network.MLPRegressor(**NETWORK)), "numbers"),
    "network-of-words": sklearn(neural_network.MLPClassifier(**NETWORK), "words"),
    "one-hot": sklearn(encoded(preprocessing.OneHotEncoder(), linear_model.Ridge())),
    "ordinal": sklearn(encoded(preprocessing.OrdinalEncoder(), linear_model.Ridge())),
    "transformers": sklearn(
        make_pipeline(
            preprocessing.RobustScaler(),
            preprocessing.PolynomialFeatures(),
            decomposition.PCA(6),
            preprocessing.Normalizer(),
            preprocessing.MinMaxScaler(),
            linear_model.Ridge(),
        )
    ),
    "binarizer": sklearn(make_pipeline(preprocessing.Binarizer(threshold=0.3), linear_model.Ridge())),
    "xgboost": booster(xgboost.XGBRegressor(n_jobs=1, **FEW)),
    "xgboost-of-two-classes": booster(xgboost.XGBClassifier(n_jobs=1, **FEW), "two"),
    "xgboost-of-three-classes": booster(xgboost.XGBClassifier(n_jobs=1, **FEW), "three"),
    "lightgbm": booster(lightgbm.LGBMRegressor(min_data_per_group=5, **LIGHT), categorical_feature=[0]),
    "lightgbm-poisson": booster(lightgbm.LGBMRegressor(objective="poisson", **LIGHT), "three"),
    "lightgbm-of-two-classes": booster(lightgbm.LGBMClassifier(**LIGHT), "two"),
    "lightgbm-of-three-classes": booster(lightgbm.LGBMClassifier(**LIGHT), "three"),
    "pytorch": pytorch(dense, dynamic_axes={"x": {0: "rows"}}),
    "pytorch-recurrent": pytorch(Recurrent, dynamic_axes={"x": {0: "rows"}}),
    "pytorch-of-one-row": pytorch(dense),
    "tree-ensemble": (tree_ensemble, False),
}


def export(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return MODELS[name][0]()
