"""Shapley values against their definition: a sum over all subsets of the attributes."""

import math
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from made_up_trees import GRADED, made_up_model, made_up_rows, plain_ends
from numpy.testing import assert_allclose

from uchoo_nb import UChooClassifier, between


def over_subsets(names, worth):
    subsets = [frozenset(known) for size in range(len(names) + 1) for known in combinations(names, size)]
    value = {known: worth(known) for known in subsets}
    return [
        sum((value[s | {name}] - value[s]) / math.comb(len(names) - 1, len(s)) for s in subsets if name not in s)
        / len(names)
        for name in names
    ]


def probability(fitted, row, known, label):
    """The tests on the other attributes lose their branch for gaps, and their cells are taken away."""
    nodes = fitted.tree.nodes.copy()
    hidden = [i for i, attribute in enumerate(fitted.schema) if attribute.name not in known]
    nodes["gap"][np.isin(nodes["attribute"], hidden)] = -1
    blind = type(fitted)(fitted.tree._replace(nodes=nodes), fitted.schema, fitted.classes)
    ends = plain_ends(blind, {name: cell if name in known else None for name, cell in row.items()})
    return sum(mass * fitted.tree.proba[node, label] for node, mass in ends.items())


@pytest.mark.parametrize("seed", range(6))
def test_random_trees(seed):
    model = made_up_model(25, seed=seed, gaps=0.5, schema=GRADED, soft=seed % 2 == 0)
    rows = made_up_rows(model.fitted_, 3, seed=seed, missing=0.2)
    values, labels = model.contributions(rows), np.argmax(model.predict(rows)[:, None] == model.classes_, axis=1)
    for (index, row), label in zip(rows.iterrows(), labels, strict=True):
        expected = over_subsets(list(rows), lambda known: probability(model.fitted_, row, known, label))  # noqa: B023
        assert_allclose(values.loc[index], expected, atol=1e-9)


def test_distributions_and_a_named_class():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=400), "b": rng.normal(size=400), "c": rng.choice(list("pqr"), 400)})
    model = UChooClassifier(missing="spread").fit(X, np.where((X.a.abs() > 0.7) & (X.c != "q") | (X.b > 1), "y", "n"))
    row = {"a": between(-2, 1), "b": 0.95, "c": {"p": 1, "q": 2, "new": 1}}

    def worth(known):
        return model.predict_proba(pd.DataFrame([{name: row[name] if name in known else None for name in row}]))[0, 1]

    values = model.contributions(pd.DataFrame([row], index=["case"]), label="y")
    assert_allclose(values.loc["case"], over_subsets(list(row), worth), atol=1e-9)
    with pytest.raises(ValueError, match="'yes' is not one of the classes"):
        model.contributions(X, label="yes")


def test_a_tree_of_one_leaf_and_a_chain():
    assert UChooClassifier().fit([[1], [2]], ["a", "a"]).contributions([[1]]).to_numpy().tolist() == [[0]]
    model = made_up_model(1500, chain=True)
    rows = made_up_rows(model.fitted_, 5)
    base = model.predict_proba(pd.DataFrame(dict.fromkeys(rows, (None,))))[0, 0]
    values = model.contributions(rows, label=model.classes_[0])
    assert_allclose(values.sum(axis=1), model.predict_proba(rows)[:, 0] - base, atol=1e-9)


def test_memory_is_in_step_with_the_result():
    X = np.random.default_rng(0).normal(size=(100_000, 10))
    model = UChooClassifier().fit(X[:500], X[:500, :3].sum(axis=1) > 0)
    model.contributions(X[:1])
    tracemalloc.start()
    model.contributions(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes
