"""Fitting and predicting, beside one tree of LightGBM, XGBoost, scikit-learn and YDF."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.rivals import Cart, as_numbers, boosters, peer_fits, sklearn_tree
from benchmarks.tables import print_markdown, read_adult, read_tables
from benchmarks.timing import Result, duration, print_table, race
from benchmarks.workloads import expert_rules, shapes, synthetic, with_gaps, with_shares
from uchoo_nb import UChooClassifier


def contest(name: str, X: Any, y: Any, rows: int, max_leaves: int | None = None) -> str:
    """A table's row: each learner's time to fit the first `rows`, and its error on the rest."""
    ours = UChooClassifier(max_leaves=max_leaves).fit(X[:rows], y[:rows])
    entrants = {name: (model, X[:rows], X[rows:]) for name, model in boosters(max_leaves or ours.n_leaves_).items()}
    entrants["XGBoost"][0].set_params(enable_categorical=True)
    numbers = as_numbers(X)
    entrants["scikit-learn"] = sklearn_tree().set_params(max_leaf_nodes=max_leaves), numbers[:rows], numbers[rows:]
    if max_leaves is None:
        entrants["YDF"] = Cart(), Cart.columns(X[:rows]), Cart.columns(X[rows:])
    fits = {name: partial(model.fit, seen, y[:rows]) for name, (model, seen, _) in entrants.items()}
    result = race(name, partial(ours.fit, X[:rows], y[:rows]), fits, budget=2.5 if rows > 100_000 else 1)
    cells = [
        f"{duration(taken)}, {np.mean(model.predict(new) != y[rows:]):.1%}"
        for taken, (model, _, new) in zip(
            [result.ours, *result.peers.values()], [(ours, None, X[rows:]), *entrants.values()], strict=True
        )
    ]
    ratio = min(result.peers.values()) / result.ours
    return f"| {name} | {ours.n_leaves_:,} | {' | '.join([*cells, ''][:5])} | {ratio:.1f} |"


def sizes(data: Path) -> None:
    print("| Table | Leaves | Ours | LightGBM | XGBoost | scikit-learn | YDF | Ratio |\n| --- |" + " --: |" * 7)
    adult = read_adult(data)
    print(contest("Adult, 32,561 × 14", adult.X, adult.y, 32_561))
    for rows in (1000, 10_000, 100_000, 1_000_000):
        X, y = synthetic(rows + 50_000, classes=2)
        print(contest(f"{rows:,} × 20", X, y, rows), flush=True)
        if rows == 100_000:
            print(contest("the same, 30% gaps", with_gaps(X, 0.3), y, rows))
        if rows == 1_000_000:
            print(contest("the same, `max_leaves=16`", X, y, rows, max_leaves=16))


def fit(name: str, X: Any, y: Any, weights: Any = None, budget: float = 0.5) -> Result:
    ours = partial(UChooClassifier(weight_kind="counts").fit, X, y, weights)
    return race(name, ours, peer_fits(X, y, weights), budget=budget)


def sets(data: Path) -> Iterator[Result]:
    for name, X, y, _ in [*read_tables(data), *read_tables(data, "field")]:
        yield fit(f"{name}, {len(X):,} × {X.shape[1]}", X, y, budget=0.15)


def awkward(data: Path) -> Iterator[Result]:
    for workload in shapes(100_000):
        yield fit(*workload)


def presets(data: Path) -> Iterator[Result]:
    letter, adult = next(table for table in read_tables(data) if table.name == "letter"), read_adult(data)
    tables = {"letter": (letter.X, letter.y), "Adult": (adult.X, adult.y), "synthetic": synthetic(100_000)}
    learners = {"paper": UChooClassifier.paper(purity=1, min_leaf_weight=2), "c45": UChooClassifier.c45()}
    for name, (X, y) in tables.items():
        for preset, model in learners.items():
            peers = {"scikit-learn": peer_fits(X, y)["scikit-learn"]}
            yield race(f"{preset}, {name}", partial(model.fit, X, y), peers, budget=0.5)


def distributions(data: Path) -> Iterator[Result]:
    X, y = synthetic(100_000)
    plain = {"our fit on plain rows": partial(UChooClassifier().fit, X, y)}
    for points in (2, 4):
        events = with_shares(X, y, points)
        yield race(f"100,000 events, {points} masses a cell", partial(UChooClassifier().fit, events), plain)
    yield race("1,000 rules, mostly ANY", partial(UChooClassifier().fit, expert_rules(1000)), {})


def two_class_tables(data: Path) -> Iterator[tuple[Any, Any]]:
    """Arrays of numbers: made-up ones that are clean, noisy and narrow, and three real ones."""
    X, y = synthetic(50_000, classes=2)
    yield X, y
    yield X, y ^ (np.random.default_rng(0).random(len(y)) < 0.2)
    yield X[:, :4].copy(), np.sin(3 * X[:, 0]) > X[:, 1] / 2
    real = [table for table in read_tables(data, "field") if table.name in ("crashes", "smokers")]
    for table in [read_adult(data), *real]:
        yield np.ascontiguousarray(as_numbers(table.X)), table.y


def predictions(data: Path) -> None:
    """For each of our trees, the least, middle and greatest ratio to a peer, over several tables."""
    learners = {
        "default": UChooClassifier(),
        "`softness=0`": UChooClassifier(softness=0),
        "`c45()`": UChooClassifier.c45(),
    }
    found = []
    for X, y in two_class_tables(data):
        rows = X[np.random.default_rng(0).integers(len(X), size=500_000)]
        full = sklearn_tree().fit(X, y)
        for name, ours in learners.items():
            boosted = {peer: model.fit(X, y) for peer, model in boosters(ours.fit(X, y).n_leaves_).items()}
            for size, peers in [(500_000, {"scikit-learn": full}), (50_000, boosted), (1, {"scikit-learn": full})]:
                jobs = {peer: partial(model.predict_proba, rows[:size]) for peer, model in peers.items()}
                result = race(name, partial(ours.predict_proba, rows[:size]), jobs, budget=0.1)
                found += [(name, f"{peer}, {size:,}", taken / result.ours) for peer, taken in result.peers.items()]
    ratios = pd.DataFrame(found, columns=["ours", "peer", "ratio"]).groupby(["ours", "peer"], sort=False).ratio
    table = ratios.agg(lambda ratio: f"{ratio.median():.1f} ({ratio.min():.1f} to {ratio.max():.1f})").unstack(
        sort=False
    )
    print_markdown(table.rename_axis("Ours"))


PARTS = {part.__name__: part for part in (sizes, awkward, sets, presets, distributions, predictions)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        raise SystemExit(f"usage: python -m benchmarks.speed DATA_FOLDER [{' '.join(PARTS)}]")
    for name in sys.argv[2:] or PARTS:
        print(f"\n{name}\n")
        if results := PARTS[name](Path(sys.argv[1])):
            print_table(results)
