"""Fit and rank classifiers, and write the best as a plugin.

For a dataset, --target udi and --target glare sort sensors into classes. For a CSV file, the target is any column.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score
from sklearn.naive_bayes import GaussianNB

from fanlight_train import InputError, data, export, learners, plugin, task
from fanlight_train.graph import Graph
from fanlight_train.learners import Array, Model, Scale

#: The edges of a metric's classes, in percent of occupied hours, and the classes' names.
CLASSES = {
    "udi": ([50, 80], ["seldom useful", "often useful", "mostly useful"]),
    "glare": ([5, 20], ["rare glare", "some glare", "frequent glare"]),
}
MAX_CLASSES = 50
NAIVE_BAYES = "naive-bayes"
LEARNERS = [NAIVE_BAYES, "ann", "forest", "tree", "knn", "linear"]


@dataclass(frozen=True)
class NaiveBayes:
    """The log of each class's joint likelihood."""

    scale: Scale
    estimator: GaussianNB

    def predict(self, x: Array) -> Array:
        return np.asarray(self.estimator.predict_joint_log_proba(self.scale.apply(x)))

    def add_to(self, graph: Graph, x: str) -> str:
        x = export.add_scale(graph, x, self.scale)
        mean, variance = self.estimator.theta_, self.estimator.var_
        bias = np.log(self.estimator.class_prior_) - 0.5 * (np.log(2 * np.pi * variance) + mean**2 / variance).sum(1)
        square = graph.op("MatMul", graph.op("Mul", x, x), -0.5 / variance.T)
        return graph.op("Add", square, export.affine(graph, x, (mean / variance).T, bias))


@dataclass(frozen=True)
class Classifier:
    """The number of the class that scores highest."""

    scorer: Model

    def predict(self, x: Array) -> Array:
        return np.asarray(self.scorer.predict(x).argmax(axis=1)[:, None], float)

    def add_to(self, graph: Graph, x: str) -> str:
        return graph.op("Cast", graph.op("ArgMax", export.add_model(graph, self.scorer, x), axis=1), to=1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task.add_arguments(parser)
    parser.add_argument("--target", required=True, help="the column to classify")
    parser.add_argument("--edges", type=float, nargs="+", help="the values at which a column of numbers changes class")
    parser.add_argument("--features", type=data.names, help="the columns to predict from; by default all numbers")
    parser.add_argument("--learners", type=data.names, default=",".join(LEARNERS), help=f"some of {','.join(LEARNERS)}")


def fit(name: str, x: Array, labels: Array, seed: int) -> Classifier:
    if name == NAIVE_BAYES:
        scale = Scale.of(x)
        return Classifier(NaiveBayes(scale, GaussianNB(var_smoothing=1e-2).fit(scale.apply(x), labels)))
    # Least squares on one column for each class estimates the class's probability.
    return Classifier(learners.fit(name, x, np.eye(labels.max() + 1)[labels], seed))


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    learners.check_names(args.learners, [NAIVE_BAYES, *learners.LEARNERS])
    job = task.Task.of(data.load(args), [args.target], args.features, args.group, args.seed)
    column, split = job.data.rows[args.target], job.split
    edges, names = CLASSES.get(args.target, (None, None)) if not args.edges else (sorted(set(args.edges)), None)
    if edges:
        names = names or [f"under {edges[0]:g}", *(f"{edge:g} or more" for edge in edges)]
        column = pd.Series(np.array(names)[np.digitize(job.data.numbers([args.target])[:, 0], edges)])
    classes = sorted(column.iloc[split.train].unique(), key=names.index if names else None)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"{args.data}: {args.target!r} has {len(classes)} classes in the training rows, "
            f"and 2 to {MAX_CLASSES} are needed; see --edges"
        )
    # A class that no training row has gets -1, and so counts as a miss.
    labels = pd.Index(classes).get_indexer(column)
    x = job.data.numbers(job.features)
    models = {learner: fit(learner, x[split.train], labels[split.train], args.seed) for learner in args.learners}

    def score(learner: str, rows: Array) -> tuple[float, float]:
        found = models[learner].predict(x[rows])[:, 0]
        return float(f1_score(labels[rows], found, average="macro")), float(accuracy_score(labels[rows], found))

    ranked = sorted(models, key=lambda learner: score(learner, split.validation), reverse=True)
    table = plugin.markdown_table(
        ["Model", "Macro F1", "Accuracy"], [[each, *score(each, split.test)] for each in ranked]
    )
    ranking = f"Best first, by macro F1 on the validation rows. Scores on the test rows.\n\n{table}"
    print(f"Split by {split.by}. {ranking}")
    best, texts = models[ranked[0]], [str(each) for each in classes]
    counts = confusion_matrix(labels[split.test], best.predict(x[split.test])[:, 0], labels=range(len(classes)))
    confusion = plugin.markdown_table(["True \\ predicted", *texts], [[text, *row] for text, row in zip(texts, counts)])
    output: dict[str, object] = {"name": f"{args.target}_class", "unit": "1"}
    summary = f"Classifies {args.target} with the learner {ranked[0]}."
    if job.data.recipe:
        # A sensor's results are numbers.
        summary += f" Its classes are {', '.join(f'{number}: {text}' for number, text in enumerate(texts))}."
    else:
        output["classes"] = texts
    sections = {"Accuracy": ranking, "Confusion": confusion}
    job.write(args.out, name, summary, export.to_onnx(best, x[split.test]), sections, outputs=[output])
