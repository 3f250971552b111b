"""Times the metrics beside scikit-learn's, on made-up labels and scores: `python -m benchmarks.metrics`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics as peer

from benchmarks.timing import Job, Result, print_table, race
from uchoo_nb import metrics

BUDGET = 0.4  # seconds for each job


def versus(workload: str, ours: Job, theirs: Job, target: float) -> Result:
    return race(workload, ours, {"scikit-learn": theirs}, target, BUDGET)


def made_up(rows: int) -> tuple[Any, Any, Any]:
    """Labels of which three in ten are 1, scores that tell them apart fairly well, and weights."""
    rng = np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(int)
    return truth, 1 / (1 + np.exp(1 - 2 * truth - rng.normal(size=rows))), rng.uniform(0.5, 2, rows)


def counting(
    what: str, truth: Any, answers: Any, target: float, positive: Any = 1, weights: Any = None
) -> Iterator[Result]:
    yield versus(
        f"confusion matrix, {what}",
        lambda: metrics.confusion(truth, answers, sample_weight=weights).table,
        lambda: peer.confusion_matrix(truth, answers, sample_weight=weights),
        target,
    )
    yield versus(
        f"F1, {what}",
        lambda: metrics.f1(truth, answers, pos_label=positive, sample_weight=weights),
        lambda: peer.f1_score(truth, answers, pos_label=positive, sample_weight=weights),
        target,
    )


def ranking(
    what: str, truth: Any, scores: Any, target: float, positive: Any = 1, weights: Any = None
) -> Iterator[Result]:
    yield versus(
        f"ROC area, {what}",
        lambda: metrics.roc_auc(truth, scores, pos_label=positive, sample_weight=weights),
        lambda: peer.roc_auc_score(truth, scores, sample_weight=weights),
        target,
    )
    yield versus(
        f"PR curve, {what}",
        lambda: metrics.threshold_curve(truth, scores, pos_label=positive, sample_weight=weights).table,
        lambda: peer.precision_recall_curve(truth, scores, pos_label=positive, sample_weight=weights),
        target,
    )


def measures() -> Iterator[Result]:
    for rows, counting_target, ranking_target in [(5_000_000, 10, 5), (100, 1, 1)]:
        truth, scores, weights = made_up(rows)
        answers = (scores >= 0.5).astype(int)
        yield from counting(f"{rows:,} rows", truth, answers, counting_target)
        yield from ranking(f"{rows:,} rows", truth, scores, ranking_target)
    truth, scores, weights = made_up(1_000_000)
    answers = (scores >= 0.5).astype(int)
    yield from counting("1,000,000 weighted rows", truth, answers, 2, weights=weights)
    yield from ranking("1,000,000 weighted rows", truth, scores, 2, weights=weights)
    yield from ranking("1,000,000 rows, 100 distinct scores", truth, scores.round(2), 2)
    words = np.array(["healthy", "ill"])
    for kind, convert in [("an array", np.asarray), ("a pandas column", pd.Series)]:
        what, labels = f"200,000 text labels in {kind}", convert(words[truth[:200_000]])
        yield from counting(what, labels, convert(words[answers[:200_000]]), 1, "ill")
        yield from ranking(what, labels, scores[:200_000], 1, "ill")


if __name__ == "__main__":
    print_table(measures())
