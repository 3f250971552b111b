"""The kernels against their plain twins."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import twin
from numpy.testing import assert_allclose, assert_array_equal
from random_events import LEARNERS, as_events, assert_same_tree, random_frame

from uchoo_nb import Events, UChooClassifier
from uchoo_nb.data.encoding import query_cells, training_set
from uchoo_nb.data.masses import Masses
from uchoo_nb.model.estimator.parameters import problem_of
from uchoo_nb.tree import grow, limits, work
from uchoo_nb.tree.bins import make_bins
from uchoo_nb.tree.limits import AUTO, Settings
from uchoo_nb.tree.routing import flatten
from uchoo_nb.tree.state import COUNTED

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


def awkward_table(seed, rows=4000):
    "Numbers with ties, tails, common values and telling gaps, and outcomes with and without an order."
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8))
    score = X @ rng.normal(size=8) + X[:, 0] * X[:, 1] + rng.normal(size=rows)
    y = np.digitize(score, np.quantile(score, np.linspace(0, 1, [2, 3, 6][seed % 3] + 1)[1:-1]))
    frame = pd.DataFrame(X).add_prefix("x")
    frame["x1"], frame["x2"], frame["x3"] = X[:, 1].round(1), np.exp(9 * X[:, 2]), np.maximum(X[:, 3], 0).round(2)
    frame["x4"] = pd.cut(X[:, 4], 9)
    frame["x5"] = (X[:, 5] * 8).astype(int).astype(str)
    frame["x6"] = (X[:, 6] * 90).astype(int).astype(str)
    if seed % 2:
        frame = frame.mask(rng.random(frame.shape) < 0.2)
        frame.loc[(y == 0) & (rng.random(rows) < 0.4), "x7"] = np.nan
    return frame, y, [np.ones(rows), rng.integers(1, 40, rows), rng.exponential(9, rows)][seed // 2 % 3]


@pytest.mark.parametrize("missing", ["auto", "branch"])
@pytest.mark.parametrize("seed", range(12))
def test_histograms_change_nothing(seed, missing, monkeypatch):
    table, made = awkward_table(seed), []
    monkeypatch.setattr(grow, "make_bins", lambda *given: made.append(make_bins(*given)) or made[-1])
    monkeypatch.setattr(grow, "ITEMS_PER_CLASS", 10**6)
    listed = PLAIN(missing=missing).fit(*table)
    monkeypatch.setattr(grow, "ITEMS_PER_CLASS", [5, 40][seed % 5 % 2])
    assert_same_tree(PLAIN(missing=missing).fit(*table), listed, atol=1e-7)
    assert not made[0].codes.size and made[-1].codes.shape[1] == 7 and listed.n_leaves_ > 10


@pytest.mark.parametrize("seed", range(3))
def test_a_large_table_takes_the_twins_short_cuts(seed):
    """Weights make the table large, so that light fragments are dropped and cuts are counted only up to 128."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 3))
    y = (X.sum(axis=1) + rng.normal(size=400) > 0) * 1
    X[rng.random(X.shape) < 0.3] = np.nan
    weights = rng.integers(200, 400, 400) * 1.0
    model = PLAIN(max_depth=5, leaf_cost=None, missing="spread").fit(X, y, weights)
    assert_equals_twin(model, twin.Twin(model, [0, 0, 0], 2).fit(X, y, weights), counted=False)
    tree = model.fitted_.tree
    assert_allclose(tree.summed(tree.counts * tree.is_leaf[:, None]), tree.counts)


@pytest.mark.parametrize("singles", [4900, 5100, 7000])
def test_one_off_outcomes_hide_no_real_one(singles):
    rng = np.random.default_rng(0)
    others = [f"once {k}" for k in range(singles)] + [f"shop {k % 9}" for k in range(7550 - singles)]
    X = pd.DataFrame({"merchant": ["A"] * 2450 + others})
    model = UChooClassifier().fit(X, (X.merchant == "A") | (rng.random(10_000) < 0.2))
    test = model.fitted_.tree.test(0)
    assert model.n_leaves_ == 2 and [model.fitted_.schema[0].outcomes[outcome] for outcome in test.routes] == ["A"]
    assert model.predict(pd.DataFrame({"merchant": ["A", "A", "never seen"]})).tolist() == [True, True, False]


def test_many_small_outcomes_earn_their_places_together():
    X = pd.DataFrame({"zip": [f"z{k % 1000}" for k in range(4000)]})
    assert UChooClassifier().fit(X, np.arange(4000) % 2).score(X, np.arange(4000) % 2) == 1


@pytest.mark.parametrize("heavy", [1e8, 1e9, 1e12])
def test_twenty_events_count_among_any_number(heavy):
    default, paper = UChooClassifier(weight_kind="counts", leaf_cost=0.1), UChooClassifier.paper(purity=1)
    for model, X in [(default, [["x"], ["y"]]), (paper, [["x"], ["y"]]), (paper, [[0], [1]])]:
        assert model.fit(pd.DataFrame(X), ["A", "B"], [heavy, 20]).n_leaves_ == 2


def test_twenty_events_among_a_billion_get_a_leaf_by_default():
    X = pd.DataFrame({"a": ["x", "y"]})
    assert UChooClassifier(weight_kind="counts").fit(X, ["A", "B"], [1e9, 20]).predict(X).tolist() == ["A", "B"]


@pytest.mark.parametrize("values", [[1.0, 2.0], ["mild", "severe"], pd.Categorical(["a", "b"], ordered=True)])
def test_a_gap_that_tells_is_asked_for(values):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"exam": values}).iloc[rng.integers(2, size=300)].reset_index(drop=True)
    X = X.mask(X.index.to_numpy()[:, None] < 55)
    died = rng.random(300) < np.where(X.exam.isna(), 0.9, 0.25)
    risks = {way: UChooClassifier(missing=way).fit(X, died).predict_proba(X[:1])[0, 1] for way in ("auto", "spread")}
    assert risks["auto"] > 0.75 and risks["spread"] < 0.45


def test_gaps_at_random_are_spread_and_those_of_an_unasked_column_too():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 4))
    y = X.sum(axis=1) > 0
    tree = UChooClassifier().fit(np.where(rng.random(X.shape) < 0.3, np.nan, X), y).fitted_.tree
    assert all(tree.test(node).gap is None for node in np.flatnonzero(~tree.is_leaf))

    old, new = pd.DataFrame({"a": X[:200, 0], "y": True}), pd.DataFrame({"a": X[:200, 0], "b": X[:200, 1], "y": False})
    joined = Events.concat([Events.from_frame(part, "y") for part in (old, new)])
    problem = problem_of(training_set(joined))._replace(unasked=(1,))
    assert len(grow.grow(problem, Settings(missing=AUTO, max_depth=1), 1)[0]) == 1
    assert len(grow.grow(problem._replace(unasked=()), Settings(missing=AUTO, max_depth=1), 1)[0]) == 3


def test_ordered_outcomes_are_cut_in_their_order_but_not_by_the_published_learners():
    X = pd.DataFrame({"grade": pd.Categorical(list("ABCDE") * 40, ordered=True)})
    tree = UChooClassifier().fit(X, X.grade.isin(["B", "D"])).fitted_.tree
    for node in np.flatnonzero(~tree.is_leaf):
        branches = list(tree.test(node).routes.values())
        assert len(branches) == 5 and branches == sorted(branches)
    assert len(tree.leaves) == 5 and len(UChooClassifier.c45().fit(X, X.grade > "B").fitted_.tree.children(0)) == 5


def test_too_many_nodes_for_the_classes_is_given_as_the_cause(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASS_WEIGHTS", 100_000)
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="more than 500 nodes, which is the most for 200 classes"):
        UChooClassifier().fit(rng.random((3000, 2)), rng.integers(200, size=3000))


@pytest.mark.parametrize("rows", [500, 10_000])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_cut_that_runs_against_its_sign_is_withdrawn(rows, sign):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    problem = problem_of(training_set(X, 2 * X[:, 0] + X[:, 1] > 0))._replace(signs=(sign, 0, 0, 0))
    nodes = grow.grow(problem, Settings(max_depth=1, criterion=limits.NET_GAIN, grouped=True), 1)[0]
    assert nodes["attribute"][0] == (sign < 0)


@pytest.mark.parametrize("scale", [5e-324, 1e-300, 1, 1e300])
def test_bins_hold_values_of_any_size(scale):
    rng = np.random.default_rng(0)
    X = np.c_[
        rng.normal(0, 300, (3000, 2)) * scale, np.full(3000, np.nan), rng.choice([-1.0, 0, 1], 3000) * twin.ALL_KNOWN
    ]
    X[::7, 1] = np.nan
    items = problem_of(training_set(X[:, :1], X[:, 0] > 0)).items
    bins = make_bins(flatten(Masses.plain(X)), items, np.zeros(4, int), np.ones(4, bool), 100, 1)
    for x, edges, codes in zip(X.T, bins.edges, bins.codes.T, strict=True):
        assert_array_equal(codes, np.where(np.isnan(x), 255, edges.searchsorted(x) - 1))


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_threads_change_no_bit_at_large_nodes(seed, monkeypatch):
    given, give_away = [], work.give_away
    monkeypatch.setattr(work, "give_away", lambda task: given.append(task.work.frames["form"][0]) or give_away(task))
    monkeypatch.setattr(work, "WORTH_GIVING", 10)
    monkeypatch.setattr(work, "SLICE", 1)
    monkeypatch.setattr(grow, "ITEMS_PER_CLASS", 20)
    alone, together = (PLAIN(n_jobs=jobs).fit(*awkward_table(seed)).fitted_.tree for jobs in (1, 4))
    assert max(given) >= COUNTED
    for one, other in zip(alone, together, strict=True):
        assert_array_equal(one, other, strict=True)


def test_a_large_table_still_finds_what_three_attributes_tell_only_together():
    X = np.random.default_rng(0).integers(2, size=(20_000, 8))
    assert UChooClassifier().fit(X, X[:, :3].sum(axis=1) % 2).score(X, X[:, :3].sum(axis=1) % 2) == 1
