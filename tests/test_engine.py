"""The kernels against their plain twins."""

import numpy as np
import pytest
import twin
from numpy.testing import assert_allclose
from random_events import LEARNERS, as_events, random_frame

from uchoo_nb import UChooClassifier
from uchoo_nb.data.encoding import query_cells, training_set

VARIANTS = {
    **LEARNERS,
    "paper, pruned": lambda: UChooClassifier.paper(confidence_factor=0.3, purity=1),
    "paper, shallow": lambda: UChooClassifier.paper(max_depth=2, min_leaf_weight=3.5),
    "default, unpruned": lambda: UChooClassifier(leaf_cost=None, min_leaf_weight=1, softness=2),
    "c45, unpruned": lambda: UChooClassifier.c45(confidence_factor=None),
}


def assert_equals_twin(tree, number, node):
    assert_allclose(tree.counts[number], node.counts, atol=1e-9, equal_nan=False)
    assert len(tree.children(number)) == len(node.children)
    if node.children:
        assert tree.nodes["attribute"][number] == node.test.attribute
        assert tree.nodes["cut"][number] == (node.test.cut or 0)
        assert_allclose(
            tree.nodes[["low", "high"]][number].item(), node.test.ramp or [node.test.cut or 0] * 2, atol=1e-9
        )
        assert node.test.groups is None or dict(tree.routes_of(number).tolist()) == node.test.groups
    for child, twin_child in zip(tree.children(number), node.children, strict=True):
        assert_equals_twin(tree, child, twin_child)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seed", range(12))
def test_events_grow_the_twins_tree(variant, seed):
    events = as_events(random_frame(seed, spread=0.1 * (seed % 2), missing=0.1 * (seed % 3)))
    model = VARIANTS[variant]().fit(events)
    rows = training_set(as_events(events.expand()))
    outcomes = [len(attribute.outcomes or ()) for attribute in rows.schema]
    plain = twin.Twin(model, outcomes, len(rows.classes))
    X, y, tree = rows.cells.values, rows.labels.values[:, 0].astype(int), model.fitted_.tree
    assert model.n_leaves_ > 1
    assert_equals_twin(tree, 0, plain.fit(X, y, rows.weights))
    if model.softness:
        assert_allclose(tree.proba, twin.probabilities(tree, X, y, rows.weights, model.smoothing), atol=1e-9)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(3))
def test_descent_equals_its_twin(learner, seed):
    model = LEARNERS[learner]().fit(as_events(random_frame(seed, rows=300)))
    queries = random_frame(seed + 100, rows=300, spread=0, missing=0.25)
    queries.loc[::17, "colour"] = "never seen"
    fitted, decisions, reasons = model.fitted_, model.decide(queries), model.explain(queries)
    proba = model.predict_proba(queries)
    for position, row in enumerate(query_cells(queries, fitted.schema, True).values):
        nodes, masses = map(np.array, zip(*twin.descend(fitted.tree, row), strict=True))
        assert_allclose(proba[position], masses @ fitted.tree.proba[nodes], atol=1e-12, equal_nan=False)
        shares = fitted.leaf_share[nodes]
        assert decisions.leaf_share[position] == max(s for s in shares if masses[shares >= s].sum() >= 0.5 - 1e-9)
        assert decisions.leaf[position] == nodes[masses >= masses.max() * (1 - 1e-9)].min()
        listed = reasons[reasons.row == position]
        assert dict(zip(listed.leaf, listed.mass, strict=True)) == pytest.approx(dict(zip(nodes, masses, strict=True)))


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(4))
def test_skipping_blocks_of_cuts_changes_nothing(learner, seed):
    """Lists long enough to skip in, with ties, a common value in their midst, gaps, a rare class and odd weights."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 3)).round(3 - seed % 3)
    y = np.digitize(X @ [0.3, 1, -0.6] + rng.normal(size=500), [-0.5, 0.5, 3])
    X[rng.random(500) < 0.5, 1] = 0
    X[rng.random(X.shape) < 0.05 * (seed % 2)] = np.nan
    weights = rng.exponential(4, size=500) if seed > 1 else np.ones(500)
    model = LEARNERS[learner](max_depth=2).fit(X, y, weights)
    assert_equals_twin(model.fitted_.tree, 0, twin.Twin(model, [0, 0, 0], 4).fit(X, y, weights))


def test_cuts_are_the_shortest_decimals():
    rng = np.random.default_rng(0)
    for _ in range(300):
        below = rng.normal() * 10.0 ** rng.integers(-6, 15)
        above = below + abs(below) * 10.0 ** rng.uniform(-9, 1)
        model = UChooClassifier.paper().fit([[below], [above]], [0, 1])
        assert model.fitted_.tree.nodes["cut"][0] == twin.shortest_decimal(below, above)
