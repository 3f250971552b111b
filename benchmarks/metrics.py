"""Times the metrics beside scikit-learn's, the plots of long curves, and the sweep beside its own ten fits.

    python -m benchmarks.metrics [DATA_FOLDER]

The labels and scores are made up. With a data folder, the sweep is also timed on its `uci/letter.parquet` and
`uci/spambase.parquet`.
"""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn import metrics as peer

from benchmarks.timing import Job, Result, print_table, race
from benchmarks.workloads import synthetic
from uchoo_nb import UChooClassifier, cross_decide, load_dataset, metrics, plots, sweep_leaf_filter
from uchoo_nb.data.encoding import as_events

BUDGET = 0.4  # seconds for each job


def versus(workload: str, ours: Job, theirs: Job) -> Result:
    return race(workload, ours, {"scikit-learn": theirs}, budget=BUDGET)


def made_up(rows: int) -> tuple[Any, Any, Any]:
    """Labels of which three in ten are 1, scores that tell them apart fairly well, and weights."""
    rng = np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(int)
    return truth, 1 / (1 + np.exp(1 - 2 * truth - rng.normal(size=rows))), rng.uniform(0.5, 2, rows)


def counting(what: str, truth: Any, answers: Any, positive: Any = 1, weights: Any = None) -> Iterator[Result]:
    yield versus(
        f"confusion matrix, {what}",
        lambda: metrics.confusion(truth, answers, sample_weight=weights).table,
        lambda: peer.confusion_matrix(truth, answers, sample_weight=weights),
    )
    yield versus(
        f"F1, {what}",
        lambda: metrics.f1(truth, answers, pos_label=positive, sample_weight=weights),
        lambda: peer.f1_score(truth, answers, pos_label=positive, sample_weight=weights),
    )


def ranking(what: str, truth: Any, scores: Any, positive: Any = 1, weights: Any = None) -> Iterator[Result]:
    yield versus(
        f"ROC area, {what}",
        lambda: metrics.roc_auc(truth, scores, pos_label=positive, sample_weight=weights),
        lambda: peer.roc_auc_score(truth, scores, sample_weight=weights),
    )
    yield versus(
        f"PR curve, {what}",
        lambda: metrics.threshold_curve(truth, scores, pos_label=positive, sample_weight=weights).table,
        lambda: peer.precision_recall_curve(truth, scores, pos_label=positive, sample_weight=weights),
    )


def measures() -> Iterator[Result]:
    for rows in (5_000_000, 100):
        truth, scores, weights = made_up(rows)
        answers = (scores >= 0.5).astype(int)
        yield from counting(f"{rows:,} rows", truth, answers)
        yield from ranking(f"{rows:,} rows", truth, scores)
    truth, scores, weights = made_up(1_000_000)
    answers = (scores >= 0.5).astype(int)
    yield from counting("1,000,000 weighted rows", truth, answers, weights=weights)
    yield from ranking("1,000,000 weighted rows", truth, scores, weights=weights)
    yield from ranking("1,000,000 rows, 100 distinct scores", truth, scores.round(2))
    words = np.array(["healthy", "ill"])
    for kind, convert in [("an array", np.asarray), ("a pandas column", pd.Series)]:
        what, labels = f"200,000 text labels in {kind}", convert(words[truth[:200_000]])
        yield from counting(what, labels, convert(words[answers[:200_000]]), "ill")
        yield from ranking(what, labels, scores[:200_000], "ill")


def save_picture(plot: Callable[..., object], curve: object) -> None:
    figure = Figure(layout="constrained")
    plot(curve, ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def pictures() -> Iterator[Result]:
    truth, scores, _ = made_up(1_000_000)
    curve = metrics.threshold_curve(truth, scores)
    risk = metrics.risk_coverage(truth, scores >= 0.5, np.maximum(scores, 1 - scores))
    for name in ["plot_precision_recall", "plot_roc", "plot_thresholds", "plot_risk_coverage"]:
        job = partial(save_picture, getattr(plots, name), risk if name == "plot_risk_coverage" else curve)
        yield race(f"`{name}` to PNG, 1,000,000 points", job, {}, budget=BUDGET)


def sweep(name: str, events: Any) -> Result:
    """The fits are given their training sets ready cut. The sweep also has to deal, cut and test the folds."""
    model = UChooClassifier()
    fold = cross_decide(model, events)["fold"].to_numpy()
    parts = [events[fold != number] for number in range(10)]
    fits = {"our ten fits": lambda: [model.fit(part) for part in parts]}
    return race(f"301-step sweep, {name}", lambda: sweep_leaf_filter(model, events), fits)


def sweeps(folder: Path | None) -> Iterator[Result]:
    for name in ["iris", "tic-tac-toe", "digits"]:
        yield sweep(name, load_dataset(name))
    for name in ["spambase", "letter"] if folder else []:
        table = pd.read_parquet(f"{folder}/uci/{name}.parquet")
        yield sweep(name, as_events(table.drop(columns=["class", "fold"]), table["class"]))
    X, y = synthetic(50_000)
    yield sweep("synthetic, 50,000 × 20", as_events(X, y))


if __name__ == "__main__":
    print_table(chain(measures(), pictures(), sweeps(Path(sys.argv[1]) if sys.argv[1:] else None)))
