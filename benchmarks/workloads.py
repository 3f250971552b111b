"""Made-up tables of every awkward shape."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from uchoo_nb import ANY, Events


class Workload(NamedTuple):
    name: str
    X: Any
    y: Any
    weights: Any = None


def synthetic(rows: int, columns: int = 20, classes: int = 3) -> tuple[Any, Any]:
    X, y = make_classification(rows, columns, n_informative=10, n_classes=classes, flip_y=0.05, random_state=0)
    return np.ascontiguousarray(X), y


def with_gaps(X: Any, share: float) -> Any:
    return np.where(np.random.default_rng(0).random(X.shape) < share, np.nan, X)


def shapes(rows: int) -> Iterator[Workload]:
    """Tables of `rows` rows, or of as many cells, that differ from the plain one in one way each."""
    rng = np.random.default_rng(0)
    X, y = synthetic(rows)
    yield Workload("a frame of numbers", pd.DataFrame(X).add_prefix("x"), y)
    yield Workload("float32", X.astype(np.float32), y)
    words = np.array([f"level {i}" for i in range(8)], object)[np.digitize(X, [-3, -2, -1, 0, 1, 2, 3])]
    yield Workload("text columns", pd.DataFrame(words).add_prefix("x"), y)
    yield Workload("1,000 attributes", *synthetic(rows // 50, columns=1000))
    yield Workload("100 classes", *synthetic(rows, classes=100))
    place = (X[:, 0].argsort().argsort() * 10_000 // rows * 7919) % 10_000
    places = pd.DataFrame(X[:, 1:]).add_prefix("x").assign(place=[f"place {i}" for i in place])
    yield Workload("an attribute of 10,000 outcomes", places, y)
    yield Workload("fractional weights", X, y, rng.uniform(0.5, 1.5, rows))
    order = X[:, 0].argsort()
    yield Workload("sorted and constant columns", np.c_[X[order, :10], np.ones((rows, 10))], y[order])
    stripes = np.arange(rows) * 3000 // rows
    yield Workload("a very deep tree: 3,000 stripes", np.arange(rows)[:, None] * 1.0, stripes % 2)


def with_shares(X: Any, y: Any, points: int) -> Events:
    """The events of `X` with every cell shared equally among `points` values, which span half a unit."""
    steps = np.linspace(-0.25, 0.25, points).tolist()
    shares = pd.DataFrame(X).add_prefix("x").map(lambda x: {x + step: 1 for step in steps})
    return Events.from_frame(shares.assign(y=y), "y")


def expert_rules(count: int, attributes: int = 20) -> Events:
    """Rules of weight 10 that each fix three attributes of four outcomes, and don't care about the rest."""
    rng = np.random.default_rng(0)
    cells = np.full((count, attributes), ANY, object)
    for row in cells:
        row[rng.choice(attributes, 3, replace=False)] = rng.choice(list("abcd"), 3).tolist()
    labels = [int(sum(cell in ("a", "b") for cell in row) >= 2) for row in cells]
    return Events.from_frame(pd.DataFrame(cells).add_prefix("x").assign(y=labels, w=10), "y", weight="w")
