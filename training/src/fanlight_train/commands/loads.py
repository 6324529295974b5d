"""Train a surrogate for the simulated loads of a family of designs.

Each row of the table is one design. It writes a plugin folder, with which `fanlight predict` screens more candidates.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

from fanlight_train import InputError, data, export, learners, plugin, task
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Model
from fanlight_train.splits import Split

#: A column with no more values than this also counts as a set of categories.
MAX_LEVELS = 12
BOOSTING = {
    "estimator__max_iter": 1500,
    "estimator__max_depth": 4,
    "estimator__min_samples_leaf": 3,
    "estimator__learning_rate": 0.2,
    "estimator__max_features": 0.3,
}


@dataclass(frozen=True)
class Surrogate:
    """Boosting on the logarithm of the loads, since a design's choices mostly multiply them."""

    #: The column and the value of each category.
    columns: Array
    levels: Array
    takes_logs: bool
    model: Model

    @staticmethod
    def fit(x: Array, y: Array, seed: int) -> Surrogate:
        values = [np.unique(column) for column in x.T]
        pairs = [(index, level) for index, each in enumerate(values) if 2 < len(each) <= MAX_LEVELS for level in each]
        columns, levels = (np.array(each) for each in zip(*(pairs or [(0, values[0][0])])))
        takes_logs = bool(y.min() > 0)
        wide = np.hstack([x, x[:, columns] == levels])
        model = learners.fit("boosting", wide, np.log(y) if takes_logs else y, seed, **BOOSTING)
        return Surrogate(columns, levels, takes_logs, model)

    def predict(self, x: Array) -> Array:
        found = self.model.predict(np.hstack([x, x[:, self.columns] == self.levels]))
        return np.exp(found) if self.takes_logs else found

    def add_to(self, graph: Graph, x: str) -> str:
        is_level = graph.op("Equal", graph.op("Gather", x, self.columns, axis=1), self.levels[None])
        found = export.add_model(graph, self.model, graph.op("Concat", x, graph.op("Cast", is_level, to=1), axis=1))
        return graph.op("Exp", found) if self.takes_logs else found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data.add_arguments(parser)
    parser.add_argument("--target", type=data.names, required=True, help="the columns of loads")
    parser.add_argument("--features", type=data.names, help="the columns to predict from; by default all numbers")
    parser.add_argument("--family", metavar="COLUMN", help="also score with each value of this column left out in turn")
    parser.add_argument("--folds", type=int, default=10, choices=range(2, 21), metavar="N")
    plugin.add_id(parser)


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    table = data.load(args)
    features = table.choose_features(args.features, args.target)
    x, y = table.numbers(features), table.numbers(args.target)
    splits = {f"{args.folds} random folds": KFold(args.folds, shuffle=True, random_state=args.seed).split(x)}
    if args.family:
        table.require([args.family])
        families, values = table.rows[args.family].factorize()
        if len(values) < 2:
            raise InputError(f"{args.data}: {args.family!r} has one value, so none can be left out")
        splits[f"a new {args.family}"] = GroupKFold(min(len(values), 20)).split(x, groups=families)
    rows = []
    for split, folds in splits.items():
        error = np.vstack([Surrogate.fit(x[seen], y[seen], args.seed).predict(x[new]) - y[new] for seen, new in folds])
        for target, each in zip(args.target, error.T):
            rows.append([split, target, float(np.mean(each**2) ** 0.5), float(np.percentile(np.abs(each), 90))])
    accuracy = plugin.markdown_table(["Scored on", "Target", "RMSE", "90% of errors are below"], rows)
    print(accuracy)

    every = np.arange(len(x))
    job = task.Task(table, features, args.target, Split(every, every[:0], every[:0], "folds, then refitted"), args.seed)
    caution = "Random folds test designs like those trained on. It knows nothing of any other building."
    proto = export.to_onnx(Surrogate.fit(x, y, args.seed), x)
    summary = f"Predicts {', '.join(args.target)} for variants of the designs in {args.data.name}."
    job.write(args.out, name, summary, proto, {"Accuracy": f"{accuracy}\n\n{caution}"})
