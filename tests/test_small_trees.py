"""Size, crisp trees, monotony, costs and XOR."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_events import LEARNERS, as_events, assert_same_tree, random_frame

from uchoo_nb import ANY, UChooClassifier, load_dataset
from uchoo_nb.data.encoding import training_set
from uchoo_nb.model.estimator.parameters import problem_of
from uchoo_nb.tree.grow import grow
from uchoo_nb.tree.limits import AUTO, NET_GAIN, Settings
from uchoo_nb.tree.nodes import Tree
from uchoo_nb.tree.probabilities import soft_counts
from uchoo_nb.tree.regions import Regions
from uchoo_nb.tree.risk import stakes_of
from uchoo_nb.tree.size import prune_to_size

SEARCHED = {
    "crisp": UChooClassifier.crisp,
    "default": partial(UChooClassifier, max_leaves=4),
    "costs": partial(UChooClassifier.crisp, max_leaves=5, costs={"A": 4}),
}
searched = pytest.mark.parametrize("learner", SEARCHED.values(), ids=list(SEARCHED))
seeds = pytest.mark.parametrize("seed", range(6))


def loans(seed, rows=600, missing=0.15):
    "A table whose risk goes up and down along `term` and `grade`, in a way that depends on the other columns."
    rng = np.random.default_rng(seed)
    term, income, grade, region = rng.integers(0, 40, rows), rng.normal(size=rows), *rng.integers(0, 5, (2, rows))
    score = np.sin(term / 4 + region) + term / 15 - income * (1 + region % 2) + np.cos(2 * grade) - grade / 3
    X = pd.DataFrame({"term": term * 1.0, "income": income.round(1), "region": np.array(list("nesw?"))[region]})
    X["grade"] = pd.Categorical.from_codes(grade, list("ABCDE"), ordered=True)
    is_missing = rng.random(X.shape) < missing * np.where(score > 1, 1.5, 0.5)[:, None]
    return X.mask(is_missing), score + rng.normal(0, 0.5, rows) > 0.5


@searched
@seeds
def test_events_equal_their_expanded_rows(learner, seed):
    events = as_events(random_frame(seed, rows=150, spread=0.2, rules=False))
    model = learner(weight_kind="counts").fit(events)
    assert model.n_leaves_ > 1
    assert_same_tree(model, learner(weight_kind="counts").fit(as_events(events.expand())))


@searched
@seeds
def test_weights_equal_repeats_in_any_order(learner, seed):
    frame = random_frame(seed, rows=150, rules=False)
    repeated = frame.loc[frame.index.repeat(frame.weight)].assign(weight=1).sample(frac=1, random_state=seed)
    assert_same_tree(*(learner(weight_kind="counts").fit(as_events(table)) for table in (frame, repeated)))


def test_a_crisp_tree_never_expands_forty_any_cells():
    frame = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (60, 40))).add_prefix("a").assign(weight=1)
    frame["class"] = np.where(frame.a0 == "a", "A", "B")
    rule = pd.DataFrame([dict.fromkeys(frame, ANY) | {"weight": 3, "class": "B"}])
    assert UChooClassifier.crisp().fit(as_events(pd.concat([frame, rule]))).score(as_events(frame)) == 1


@pytest.mark.parametrize("max_leaves", [8, 100])
@seeds
def test_a_crisp_tree_sends_each_row_to_the_one_leaf_that_counted_it(seed, max_leaves):
    X, y = loans(seed)
    tree = UChooClassifier.crisp(max_leaves).fit(X, y).fitted_.tree
    tests = [tree.test(node) for node in np.flatnonzero(~tree.is_leaf)]
    assert tests and not tree.is_soft
    assert all(test.gap is not None and (test.other is not None or not test.routes) for test in tests)
    problem = problem_of(training_set(X, y))
    assert_allclose(soft_counts(tree, problem.cells, problem.items), tree.counts, atol=1e-9)


@seeds
def test_subtree_raising_follows_the_branch_for_gaps(seed):
    X, y = loans(seed, missing=0.3)
    tree = UChooClassifier.c45(missing="branch").fit(X, y).fitted_.tree
    problem = problem_of(training_set(X, y))
    assert tree.size > 5
    assert_allclose(soft_counts(tree, problem.cells, problem.items), tree.counts, atol=1e-9)


def test_crisp_cuts_are_round_unless_the_threshold_is_sharp():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100_000, 5000)
    gradual = UChooClassifier.crisp(2).fit(x[:, None], x > rng.uniform(0, 100_000, 5000))
    assert gradual.fitted_.tree.test(0).cut % 100 == 0
    assert UChooClassifier.crisp(2).fit(x[:, None], x > 37_125).score(x[:, None], x > 37_125) == 1


@pytest.mark.parametrize("learner", [*LEARNERS.values(), UChooClassifier.crisp], ids=[*LEARNERS, "crisp"])
@pytest.mark.parametrize("max_leaves", [1, 2, 3, 7, 20, 70])
def test_no_tree_exceeds_max_leaves(learner, max_leaves):
    for events in (as_events(random_frame(seed, rows=500, rules=False)) for seed in range(2)):
        leaves = learner(max_leaves=max_leaves, weight_kind="counts").fit(events).n_leaves_
        assert min(max_leaves, 2) <= leaves <= max_leaves


def test_a_bound_that_is_not_reached_changes_nothing():
    model = UChooClassifier().fit(*loans(0))
    assert_same_tree(model, UChooClassifier(max_leaves=model.n_leaves_).fit(*loans(0)))


def test_the_search_keeps_the_other_limits():
    tree = UChooClassifier.crisp(16, max_depth=3, min_leaf_weight=40, purity=0.85).fit(*loans(0)).fitted_.tree
    assert 3 < len(tree.leaves) <= 8 and tree.weight.min() >= 40
    assert (tree.counts.max(axis=1) < 0.85 * tree.weight)[~tree.is_leaf].all()


@seeds
def test_pruning_to_size_is_the_best_of_all_prunings(seed):
    tree = UChooClassifier.paper(max_depth=3).fit(as_events(random_frame(seed))).fitted_.tree
    losses = tree.weight * np.random.default_rng(seed).uniform(0.5, 1, tree.size) ** 2

    def prunings(node):
        below = product(*map(prunings, tree.children(node))) if tree.children(node) else []
        return [(1, losses[node]), *(np.sum(parts, axis=0) for parts in below)]

    def kept(nodes, node):
        children = tree.children(node) if nodes["arity"][node] else []
        return np.sum([kept(nodes, child) for child in children], axis=0) if children else (1, losses[node])

    for most in range(1, len(tree.leaves) + 1):
        prune_to_size(nodes := tree.nodes.copy(), losses, most)
        leaves, loss = kept(nodes, 0)
        assert leaves <= most and loss == pytest.approx(min(loss for size, loss in prunings(0) if size <= most))


@seeds
def test_regions_score_as_a_plain_count_of_expanded_rows_does(seed):
    events, rng = as_events(random_frame(seed, rows=100, rules=False)), np.random.default_rng(seed)
    problem, rows = (problem_of(training_set(table)) for table in (events, as_events(events.expand())))
    settings, costs = Settings(criterion=NET_GAIN, grouped=True, missing=AUTO), rng.random((3, 3)) * (1 - np.eye(3))
    shape = grow(problem, settings, 1)
    stakes = stakes_of(costs, shape[2][0])
    regions = Regions(problem, settings, Tree(*shape, shape[2]), stakes, (), 1)
    values = training_set(as_events(events.expand())).cells.values[rows.items["event"]]

    def narrowed(weights, answer):
        (attribute, _, takes, gap_share), scale = regions.takes(answer), regions.scales[regions.takes(answer)[0]]
        known = ~np.isnan(values[:, attribute])
        share = takes[scale.bin[scale.values.searchsorted(values[known, attribute])]]
        shares = np.full(len(known), np.average(share, weights=weights[known]) if np.isnan(gap_share) else gap_share)
        shares[known] = share
        return weights * shares

    path, weights = (), rows.items["weight"]
    for _ in range(3):
        risks = regions.scores(path).risks
        for answer in range(risks.size):
            counts = np.bincount(rows.items["label"], narrowed(weights, answer), 3)
            answers = counts * stakes.factor @ stakes.pattern
            is_heavy = counts.sum() > 1 - 1e-6
            risk = np.average(answers, weights=counts * stakes.factor) + answers.min() / 3 if is_heavy else np.inf
            assert risks[answer % 2, answer // 2] == pytest.approx(risk, abs=1e-6)
        answer = int(np.nan_to_num(risks.T.ravel(), posinf=0).argsort()[-rng.integers(20, 40)])
        path, weights = (*path, answer), narrowed(weights, answer)


MONOTONE = {
    **LEARNERS,
    "crisp": partial(UChooClassifier.crisp, 16),
    "spread, unpruned": partial(UChooClassifier, missing="spread", leaf_cost=None, softness=3),
    "searched": partial(UChooClassifier, max_leaves=8),
}


@pytest.mark.filterwarnings("ignore::uchoo_nb.data.encoding.NewOutcomesWarning")
@pytest.mark.parametrize("learner", MONOTONE.values(), ids=list(MONOTONE))
@seeds
def test_monotony_holds_for_any_row(learner, seed):
    X, y = loans(seed)
    signs = [{"term": 1}, {"term": -1, "income": -1}, {"term": 1, "income": -1, "grade": -1}][seed % 3]
    model = learner(monotonic_cst=signs).fit(X, y)
    rows = loans(100 + seed, rows=150, missing=0.3)[0].replace({"region": {"?": "new"}})
    lines = {"term": np.arange(-1, 41, 0.25), "income": np.arange(-3, 3, 0.025), "grade": X.grade.cat.categories}

    def worst_step(model, name):
        line = lines[name]
        varied = rows.loc[rows.index.repeat(len(line))].assign(**{name: np.tile(line, len(rows))})
        return (signs[name] * np.diff(model.predict_proba(varied)[:, 1].reshape(len(rows), -1))).min()

    assert min(worst_step(model, name) for name in signs) > -1e-14
    assert min(worst_step(UChooClassifier.paper().fit(X, y), name) for name in signs) < -0.01
    assert model.score(X, y) > max(y.mean(), 1 - y.mean()) + 0.1


def test_monotony_keeps_the_ramps_that_are_not_in_the_way():
    assert UChooClassifier(monotonic_cst={"term": 1}).fit(*loans(0)).fitted_.tree.is_soft


def xor(kind, columns, rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, columns))
    one, other = rng.choice(columns, 2, replace=False)
    y = (X[:, one] > 0.5) != (X[:, other] > 0.5)
    coded = {"numbers": X, "switches": 1 * (X > 0.5), "words": np.array(list("abdc"))[(4 * X).astype(int)]}
    return pd.DataFrame(coded[kind]), y


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.crisp], ids=["default", "crisp"])
@pytest.mark.parametrize("kind", ["numbers", "switches", "words"])
@pytest.mark.parametrize("columns", [2, 10])
@seeds
def test_xor_is_found(learner, kind, columns, seed):
    X, y = xor(kind, columns, 1200, seed)
    model = learner().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.95 and model.n_leaves_ <= 8


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.crisp], ids=["default", "crisp"])
def test_noise_gets_few_leaves(learner):
    rng = np.random.default_rng(0)
    leaves = [learner().fit(rng.random((500, 10)), rng.random(500) < 0.5).n_leaves_ for _ in range(10)]
    assert np.median(leaves) <= 4


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.crisp], ids=["default", "crisp"])
def test_a_leaf_goes_where_the_costs_are_decided(learner):
    x = np.repeat([0, 1, 2], 1000)[:, None]
    y = np.arange(3000) % 100 < np.array([2, 30, 70])[x[:, 0]]
    plain, costly = (learner(max_leaves=2, costs=costs).fit(x, y) for costs in (None, {True: 5}))
    assert (plain.fitted_.tree.test(0).cut, costly.fitted_.tree.test(0).cut) == (1.5, 0.5)
    assert costly.predict_proba(x)[:, 1].mean() == pytest.approx(y.mean(), abs=0.02)


def test_a_tiny_table_is_not_taken_for_noise():
    assert UChooClassifier().fit(load_dataset("weather")).n_leaves_ > 1
    assert (
        UChooClassifier().fit(pd.DataFrame({"x": ["ash"] * 4 + ["oak"] * 3 + [None]}), list("AAAABBBB")).n_leaves_ == 2
    )


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.crisp], ids=["default", "crisp"])
def test_a_constraint_against_the_data_leaves_the_other_columns_their_say(learner):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2))
    y = 2 * X[:, 0] + X[:, 1] > 0
    model = learner(monotonic_cst=[-1, 0]).fit(X, y)
    assert model.score(X, y) > np.mean((X[:, 1] > 0) == y) - 0.01


def test_noise_in_many_classes_gets_few_leaves():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 30, (3000, 6)), rng.integers(0, 10, 3000)
    assert UChooClassifier().fit(X, y).n_leaves_ < UChooClassifier(leaf_cost=4, smoothing=16).fit(X, y).n_leaves_ / 4
