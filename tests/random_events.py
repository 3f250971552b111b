"""Seeded tables with every kind of cell, and a comparison of trees."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

from uchoo_nb import ANY, Events, UChooClassifier, about, above, between

LEARNERS = {
    "paper": UChooClassifier.paper,
    "c45": UChooClassifier.c45,
    "default": partial(UChooClassifier, weight_kind="counts"),
}


def random_frame(seed, rows=60, spread=0.08, missing=0.08, varied=False, rules=True):
    """Four attributes that each tell something about the class, and whole weights from 0 to 3.

    A `varied` table also has grades in order, shops of which most are rare, and gaps that tell of the class.
    Without `rules`, every distribution is written as shares: the default learner reads a range or `ANY` as a rule.
    """
    rng = np.random.default_rng(seed)
    x, level = rng.normal(size=rows).round(2), rng.integers(0, 5, rows) * (rng.random(rows) < 0.5)
    colour, flag = rng.integers(0, 4, rows), rng.random(rows) < 0.3
    score = x + 0.4 * level + (colour % 2) - flag + rng.normal(0, 0.5, rows)
    columns = {
        "x": x.tolist(),
        "level": (level * 1.0).tolist(),
        "colour": [["blue", "green", "red", "white"][code] for code in colour],
        "flag": ["yes" if value else "no" for value in flag],
        "class": ["ABC"[code] for code in np.digitize(score, [0, 1.3])],
    }
    others = {
        "x": lambda x: [between(x, x + 1, points=3), about(x, 0.5, points=2), above(-1, points=2)][rng.integers(3)],
        "level": lambda level: {level: 1, level + 1: 2},
        "colour": lambda colour: ANY if rng.random() < 0.5 else {"blue": 1, colour: 3},
        "flag": lambda flag: ANY,
        "class": lambda label: {"B": 1, label: int(rng.integers(1, 4))},
    }
    if not rules:
        others["x"] = lambda x: {x: 1, round(x + 0.5, 2): 2, round(x + 1, 2): int(rng.integers(1, 3))}
        others["colour"], others["flag"] = lambda colour: {"blue": 1, colour: 3}, lambda flag: {"no": 1, "yes": 1}
    for name, column in columns.items():
        for row in np.flatnonzero(rng.random(rows) < spread):
            column[row] = others[name](column[row])
        for row in np.flatnonzero(rng.random(rows) < missing * (name != "class")):
            column[row] = None
    frame = pd.DataFrame(columns).assign(weight=rng.integers(0, 4, rows))
    if varied:
        grade = np.digitize(score + rng.normal(0, 1, rows), [-1, 0, 0.5, 1, 2])
        frame["grade"] = pd.Categorical.from_codes(grade, list("FEDCBA"), ordered=True)
        frame["shop"] = [
            f"shop {k}" for k in np.where(score > 1.3, rng.zipf(2, rows), rng.integers(3, rows // 2, rows))
        ]
        for name, is_likely in {"level": score < 0, "grade": score > 1.5, "colour": abs(score - 0.6) < 0.5}.items():
            frame.loc[is_likely & (rng.random(rows) < 0.7), name] = None
    return frame


def as_events(frame):
    return Events.from_frame(frame, "class", weight="weight")


def assert_same_tree(one, other, atol=1e-9):
    one, other = one.fitted_.tree, other.fitted_.tree
    for name in ("attribute", "first", "arity", "cut", "gap", "other"):
        assert_array_equal(one.nodes[name], other.nodes[name], strict=True)
    assert_array_equal(one.routes, other.routes, strict=True)
    for name in ("low", "high", "share"):
        assert_allclose(one.nodes[name], other.nodes[name], atol=atol, strict=True, equal_nan=False)
    assert_allclose(one.counts, other.counts, atol=atol, strict=True, equal_nan=False)
    assert_allclose(one.proba, other.proba, atol=atol, strict=True, equal_nan=False)
