"""Fit and rank learners, and write the best as a plugin.

Learners are ranked on held-out buildings and climates, or on held-out days of a log.
"""

from __future__ import annotations

import argparse
import sys

from fanlight_train import InputError, data, learners, light, plugin, sensitivity, task
from fanlight_train.learners import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    task.add_arguments(parser)
    parser.add_argument("--target", type=data.names, help="the columns to predict; for a dataset, by default its light")
    parser.add_argument("--features", type=data.names, help="the columns to predict from; by default all numbers")
    parser.add_argument("--select", type=int, metavar="N", help="keep only the N most useful features")
    choices = ",".join(learners.LEARNERS)
    parser.add_argument("--learners", type=data.names, default=choices, help=f"some of {choices}")


def run(args: argparse.Namespace) -> None:
    name = plugin.id_of(args)
    learners.check_names(args.learners, list(learners.LEARNERS))
    if args.select is not None and args.select < 1:
        raise InputError("--select must be at least 1")
    table = data.load(args)
    if not args.target:
        if light.TARGETS[0] not in table.rows:
            raise InputError(f"{args.data}: name the column to predict with --target; it has {', '.join(table.rows)}")
        table.features = task.geometric_features(table)
    job = task.Task.of(table, args.target or light.TARGETS, args.features, args.group, args.seed)
    if args.select:
        kept = sensitivity.select(job.xy(job.split.train), job.xy(job.split.validation), args.select, args.seed)
        job.features = [job.features[index] for index in kept]
        print(f"Selected {', '.join(job.features)}")

    models: dict[str, Model] = {}
    for learner in args.learners:
        print(f"Fitting {learner}", file=sys.stderr)
        models[learner] = learners.fit(learner, *job.xy(job.split.train), args.seed)
    if len(models) > 1:
        rows = job.split.validation[:: max(1, len(job.split.validation) // 20_000)]
        ensemble = learners.blend(list(models.values()), *job.xy(rows))
        if len(ensemble.members) > 1:
            names = {id(model): learner for learner, model in models.items()}
            parts = [f"{weight:.2f} {names[id(member)]}" for member, weight in zip(ensemble.members, ensemble.weights)]
            models[f"ensemble ({' + '.join(parts)})"] = ensemble
    ranked = dict(sorted(models.items(), key=lambda pair: job.scores(pair[1], job.split.validation)["rmse"]))
    ranking = f"Best first, by RMSE on the validation rows. {job.score_table(ranked)}"
    print(f"Split by {job.split.by}. {ranking}")
    best = next(iter(ranked))
    job.write_regressor(args.out, name, f"the learner {best}", ranked[best], ranking)
    if job.scores(ranked[best], job.split.test)["rmse"] >= job.scores(None, job.split.test)["rmse"]:
        baseline, more = ("the probes alone", "buildings") if job.is_light else ("the mean", "data")
        print(f"warning: on the test rows it does no better than {baseline}; train on more {more}", file=sys.stderr)
