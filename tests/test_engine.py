"""The kernels against their plain twins."""

from functools import partial

import numpy as np
import pytest
import twin
from numpy.testing import assert_allclose
from random_events import LEARNERS, as_events, random_frame

from uchoo_nb import UChooClassifier
from uchoo_nb.data.encoding import query_cells, training_set

PLAIN = partial(UChooClassifier, leaf_cost=1.5, smoothing=2, weight_kind="counts")  # the twin does not size itself
PRESETS = LEARNERS | {"default": PLAIN}
VARIANTS = {
    **PRESETS,
    "paper, pruned": partial(UChooClassifier.paper, confidence_factor=0.3, purity=1),
    "paper, shallow": partial(UChooClassifier.paper, max_depth=2, min_leaf_weight=3.5),
    "paper, branching gaps": partial(UChooClassifier.paper, missing="branch"),
    "default, unpruned": partial(PLAIN, leaf_cost=None, min_leaf_weight=1, softness=2),
    "default, branching gaps": partial(PLAIN, missing="branch"),
    "default, spread gaps": partial(PLAIN, missing="spread"),
    "c45, unpruned": partial(UChooClassifier.c45, confidence_factor=None),
    "c45, unpruned, telling gaps": partial(UChooClassifier.c45, confidence_factor=None, missing="auto"),
}


def assert_equals_twin(model, node, number=0, counted=True):
    tree = model.fitted_.tree
    assert not counted or np.allclose(tree.counts[number], node.counts, atol=1e-9)
    assert len(tree.children(number)) == len(node.children)
    if node.children:
        test, plain = tree.test(number), node.test
        assert (test.attribute, test.cut) == (plain.attribute, plain.cut or 0)
        assert_allclose([test.low, test.high], plain.ramp or [test.cut] * 2, atol=1e-9)
        is_named_later = model.missing == "branch"
        assert test.gap == plain.gap or (is_named_later and plain.gap is None)
        assert test.other == plain.other or (is_named_later and plain.other is None)
        for branch, outcome in np.argwhere(plain.members) if test.routes else ():
            assert test.routes.get(outcome, test.other) == branch
    for child, twin_child in zip(tree.children(number), node.children, strict=True):
        assert_equals_twin(model, twin_child, child, counted)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seed", range(8))
def test_events_grow_the_twins_tree(variant, seed):
    rules = not variant.startswith("default")
    events = as_events(random_frame(seed, 60, 0.1 * (seed % 2), 0.1 * (seed % 3), varied=seed >= 4, rules=rules))
    model = VARIANTS[variant]().fit(events)
    rows = training_set(as_events(events.expand()))
    outcomes = [len(attribute.outcomes or ()) for attribute in rows.schema]
    ordered = [a for a, attribute in enumerate(rows.schema) if attribute.is_ordered]
    X, y, tree = rows.cells.values, rows.labels.values[:, 0].astype(int), model.fitted_.tree
    assert model.n_leaves_ > 1
    assert_equals_twin(model, twin.Twin(model, outcomes, len(rows.classes), ordered).fit(X, y, rows.weights))
    if model.softness:
        assert_allclose(tree.proba, twin.probabilities(tree, X, y, rows.weights, model.smoothing), atol=1e-9)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(3))
def test_descent_equals_its_twin(learner, seed):
    model = LEARNERS[learner]().fit(as_events(random_frame(seed, rows=300, varied=True, rules=False)))
    queries = random_frame(seed + 100, rows=300, spread=0, missing=0.25, varied=True)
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
    model = PRESETS[learner](max_depth=2).fit(X, y, weights)
    assert_equals_twin(model, twin.Twin(model, [0, 0, 0], 4).fit(X, y, weights))


def test_cuts_are_the_shortest_decimals():
    rng = np.random.default_rng(0)
    for _ in range(300):
        below = rng.normal() * 10.0 ** rng.integers(-6, 15)
        above = below + abs(below) * 10.0 ** rng.uniform(-9, 1)
        model = UChooClassifier.paper().fit([[below], [above]], [0, 1])
        assert model.fitted_.tree.nodes["cut"][0] == twin.shortest_decimal(below, above)
