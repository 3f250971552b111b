"""Made-up tables of every awkward shape, and the peers that are timed on them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import Job
from uchoo_nb import ANY, Events, between


class Workload(NamedTuple):
    name: str
    X: Any
    y: Any
    weights: Any = None


def synthetic(rows: int, columns: int = 20, classes: int = 3) -> tuple[Any, Any]:
    X, y = make_classification(rows, columns, n_informative=10, n_classes=classes, flip_y=0.05, random_state=0)
    return np.ascontiguousarray(X), y


def sklearn_tree() -> Any:
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def as_numbers(X: Any) -> Any:
    """What scikit-learn needs: one-hot columns, or codes for over 100 outcomes. Making them is not timed."""
    if isinstance(X, np.ndarray):
        return X
    wide = [name for name in X.select_dtypes(exclude="number") if X[name].nunique() > 100]
    return pd.get_dummies(X.assign(**{name: pd.factorize(X[name])[0] for name in wide})).astype(float)


def peer_fits(X: Any, y: Any, weights: Any = None) -> dict[str, Job]:
    """A fit by scikit-learn's tree and, if it is installed, by YDF's, each grown in full to leaves of two rows."""
    numbers = as_numbers(X)
    jobs: dict[str, Job] = {"scikit-learn": lambda: sklearn_tree().fit(numbers, y, weights)}
    try:
        import ydf
    except ImportError:
        return jobs
    frame = pd.DataFrame(X)
    data = {
        f"x{j}": column.to_numpy() if column.dtype.kind in "fiu" else column.astype(object).fillna("").to_numpy("S")
        for j, (_, column) in enumerate(frame.items())
    }
    data |= {"y": np.asarray(y)} | ({} if weights is None else {"w": weights})
    options = {"max_depth": -1, "min_examples": 2, "validation_ratio": 0.0, "weights": None if weights is None else "w"}
    return jobs | {"YDF": lambda: ydf.CartLearner(label="y", **options).train(data, verbose=0)}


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
    yield Workload("30% missing cells", np.where(rng.random(X.shape) < 0.3, np.nan, X), y)
    yield Workload("fractional weights", X, y, rng.uniform(0.5, 1.5, rows))
    order = X[:, 0].argsort()
    yield Workload("sorted and constant columns", np.c_[X[order, :10], np.ones((rows, 10))], y[order])
    stripes = np.arange(rows) * 3000 // rows
    yield Workload("a very deep tree: 3,000 stripes", np.arange(rows)[:, None] * 1.0, stripes % 2)


def with_shares(X: Any, y: Any, points: int) -> Events:
    """The events of `X` with every cell a range of `points` masses."""
    ranges = pd.DataFrame(X).add_prefix("x").map(lambda x: between(x - 0.25, x + 0.25, points=points))
    return Events.from_frame(ranges.assign(y=y), "y")


def expert_rules(count: int, attributes: int = 20) -> Events:
    """Rules of weight 10 that each fix three attributes of four outcomes, and don't care about the rest."""
    rng = np.random.default_rng(0)
    cells = np.full((count, attributes), ANY, object)
    for row in cells:
        row[rng.choice(attributes, 3, replace=False)] = rng.choice(list("abcd"), 3).tolist()
    labels = [int(sum(cell in ("a", "b") for cell in row) >= 2) for row in cells]
    return Events.from_frame(pd.DataFrame(cells).add_prefix("x").assign(y=labels, w=10), "y", weight="w")
