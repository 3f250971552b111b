"""Fitting and predicting, beside scikit-learn's tree and YDF's CartLearner."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.tables import read_tables
from benchmarks.timing import Result, print_table, race
from benchmarks.workloads import as_numbers, expert_rules, peer_fits, shapes, sklearn_tree, synthetic, with_shares
from uchoo_nb import UChooClassifier


def fit(name: str, X: Any, y: Any, weights: Any = None, target: float = 2, budget: float = 1) -> Result:
    return race(name, lambda: UChooClassifier().fit(X, y, weights), peer_fits(X, y, weights), target, budget)


def adult(data: Path) -> tuple[pd.DataFrame, Any]:
    frame = pd.read_csv(data / "large" / "adult.csv.gz", na_values="?")
    return frame, pd.factorize(frame.pop("income"))[0]


def sets(data: Path) -> Iterator[Result]:
    for name, X, y, _ in read_tables(data):
        yield fit(f"{name}, {len(X):,} × {X.shape[1]}", X, y, budget=0.3)


def sizes(data: Path) -> Iterator[Result]:
    yield fit("adult, 48,842 × 14, text columns", *adult(data), target=3)
    for rows, target in {150: 2, 1000: 2, 10_000: 2, 100_000: 6, 1_000_000: 8}.items():
        yield fit(f"synthetic, {rows:,} × 20", *synthetic(rows), target=target, budget=4 if rows > 10_000 else 1)


def awkward(data: Path) -> Iterator[Result]:
    for workload in shapes(100_000):
        yield fit(*workload)


def presets(data: Path) -> Iterator[Result]:
    letter = next(table for table in read_tables(data) if table.name == "letter")
    tables = {"letter": (letter.X, letter.y, 1), "adult": (*adult(data), 1), "synthetic": (*synthetic(100_000), 4)}
    learners = {"paper": UChooClassifier.paper(purity=1, min_leaf_weight=2), "c45": UChooClassifier.c45()}
    for name, (X, y, target) in tables.items():
        for preset, model in learners.items():
            peers = {"scikit-learn": peer_fits(X, y)["scikit-learn"]}
            yield race(f"{preset}, {name}", partial(model.fit, X, y), peers, target if preset == "paper" else 2)


def distributions(data: Path) -> Iterator[Result]:
    X, y = synthetic(100_000)
    plain = {"our fit on plain rows": partial(UChooClassifier().fit, X, y)}
    for points in (2, 4, 8):
        events = with_shares(X, y, points)
        yield race(f"100,000 events, {points} masses a cell", partial(UChooClassifier().fit, events), plain, 1 / points)
    yield race("1,000 rules, mostly ANY", partial(UChooClassifier().fit, expert_rules(1000)), {})


def predictions(data: Path) -> Iterator[Result]:
    X, y = synthetic(1_000_000)
    soft, hard, peer = UChooClassifier().fit(X, y), UChooClassifier(softness=0).fit(X, y), sklearn_tree().fit(X, y)
    peers = {"scikit-learn": partial(peer.predict_proba, X)}
    yield race("predict_proba, 1,000,000 rows, hard cuts", partial(hard.predict_proba, X), peers, 2)
    yield race("predict_proba, 1,000,000 rows, soft cuts", partial(soft.predict_proba, X), peers, 1)
    yield race("decide, 1,000,000 rows, soft cuts", partial(soft.decide, X), {})
    yield race(
        "predict, one row of an array", partial(soft.predict, X[:1]), {"scikit-learn": partial(peer.predict, X[:1])}, 2
    )
    frames = {"numbers": (pd.DataFrame(X[:10_000]).add_prefix("x"), y[:10_000]), "adult": adult(data)}
    for name, (frame, labels) in frames.items():
        numbers = as_numbers(frame)
        model, peer = UChooClassifier().fit(frame, labels), sklearn_tree().fit(numbers, labels)
        for what, rows, target in [("one row", 1, 2), (f"{len(frame):,} rows", len(frame), 1)]:
            peers = {"scikit-learn": partial(peer.predict, numbers[:rows])}
            yield race(f"predict, {what} of a frame, {name}", partial(model.predict, frame[:rows]), peers, target)


PARTS = {part.__name__: part for part in (sets, sizes, awkward, presets, distributions, predictions)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        raise SystemExit(f"usage: python -m benchmarks.speed DATA_FOLDER [{' '.join(PARTS)}]")
    for name in sys.argv[2:] or PARTS:
        print(f"\n{name}\n")
        print_table(PARTS[name](Path(sys.argv[1])))
