"""Cross-validation and the sweep, against fitting and deciding each fold by hand."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, StratifiedKFold

from uchoo_nb import (
    ANY,
    Events,
    UChooClassifier,
    best_leaf_filter,
    cross_decide,
    load_dataset,
    metrics,
    sweep_leaf_filter,
)
from uchoo_nb.experiments.cross import cross_fit, held_out
from uchoo_nb.experiments.folds import make_folds
from uchoo_nb.experiments.sweep import sweep_table

PAPER = UChooClassifier.paper()
MODELS = [PAPER, UChooClassifier.c45(), UChooClassifier()]


def random_events(seed, rows=120):
    """Weighted events with gaps, shares in an attribute and in the class, and an index of their own."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    colours = np.array(["red", "green", "blue", None, ANY, {"red": 1, "blue": 2}], object)
    labels = np.array(["A", {"A": 1, "B": 2}, "B", "C"], object)[
        np.digitize(size + rng.normal(size=rows), [-0.5, 0, 1])
    ]
    frame = {"size": size, "colour": rng.choice(colours, rows), "class": labels, "w": rng.integers(0, 6, rows) / 2}
    return Events.from_frame(pd.DataFrame(frame, index=rng.permutation(rows) + 500), "class", weight="w")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "options", [{}, {"leaf_filter": 0.04, "min_confidence": 0.6}, {"pos_label": "C", "threshold": 0.2}]
)
def test_cross_decide_equals_deciding_each_fold(model, options):
    events = random_events(0)
    decided = cross_decide(model, events, cv=4, holdout="events", **options)
    assert decided.index.equals(events.index) and not hasattr(model, "fitted_")
    assert_array_equal(decided[["row", "weight"]].T, [np.arange(len(events)), events.weights])
    for fold in range(4):
        tested = (decided["fold"] == fold).to_numpy()
        by_hand = UChooClassifier(**model.get_params()).fit(events[~tested]).decide(events[tested], **options)
        assert_frame_equal(decided[tested].drop(columns=["row", "fold", "weight"]), by_hand)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", MODELS)
def test_the_sweep_equals_filtering_at_each_step(model, seed):
    events = random_events(seed)
    pairs = list(KFold(3, shuffle=True, random_state=seed).split(events.weights))
    trees = [UChooClassifier(**model.get_params()).fit(events[train]) for train, _ in pairs]
    lightest_top = min(tree.leaves()["leaf_share"].max() for tree in trees)
    tested, expected = events[np.concatenate([test for _, test in pairs])], []
    for share in np.arange(0, lightest_top * (1 - 1e-9), 0.04):
        parts = [tree.decide(events[test], leaf_filter=share) for tree, (_, test) in zip(trees, pairs, strict=True)]
        result = metrics.confusion(tested.class_shares, pd.concat(parts)["prediction"], sample_weight=tested.weights)
        leaves = np.mean([tree.leaves(share)["kept"].sum() for tree in trees])
        expected.append([share, leaves, result.counts.sum(), result.coverage, result.error])
    table = sweep_leaf_filter(model, events, cv=pairs, step=0.04, stop=1)
    assert list(table) == ["leaf_filter", "leaves", "answered_weight", "coverage", "error"]
    assert_allclose(table, expected, atol=1e-12)


def test_the_sweep_keeps_a_leaf_at_its_own_share_and_ends_before_the_heaviest():
    frame = pd.DataFrame({"x": list("abcde"), "y": list("ABABA"), "w": [7, 28, 25, 20, 20]})
    events = Events.from_frame(frame, "y", weight="w")
    table = sweep_table(held_out(UChooClassifier.paper().fit(events), events)).set_index("leaf_filter")
    assert table.loc[[0.07, 0.071], "answered_weight"].tolist() == [100, 93] and table.index[-1] == 0.279
    assert len(sweep_leaf_filter(PAPER, load_dataset("breast-cancer"))) == 301


def test_best_leaf_filter():
    columns = {
        "leaf_filter": [0, 0.1, 0.2, 0.3],
        "coverage": [1, 0.9, 0.7 + 0.1, 0.5],
        "error": [0.4, 0.1 + 0.2, 0.3, 0.1],
    }
    table = pd.DataFrame(columns)
    assert [best_leaf_filter(table, share) for share in (1, 0.8, 0)] == [0, 0.1, 0.3]
    assert best_leaf_filter(table.assign(error=[0.4, 0.3, 0.2, 0.1])) == 0.2
    with pytest.raises(ValueError, match="no leaf filter"):
        best_leaf_filter(table[2:], 0.9)


def test_soft_labels_are_held_out_once_and_whole():
    shares = pd.DataFrame({"A": [0.9, 0.6, 0.3, 0.2], "B": [0.1, 0.4, 0.7, 0.8]})
    decided = cross_decide(PAPER, np.arange(4.0)[:, None], shares, cv=2)
    assert decided["row"].tolist() == [0, 1, 2, 3] and (decided["weight"] == 1).all()
    assert sorted(decided["fold"][:2]) == sorted(decided["fold"][2:]) == [0, 1]


def test_counts_are_dealt_as_people():
    titanic = load_dataset("titanic")
    decided = cross_decide(PAPER, titanic, holdout="instances")
    assert_array_equal(np.bincount(decided["row"], decided["weight"], len(titanic)), titanic.weights)
    assert decided["row"].is_monotonic_increasing and not decided.duplicated(["row", "fold"]).any()
    by_class = decided.groupby([titanic.labels[decided["row"]], "fold"])["weight"].sum().unstack()
    assert (by_class.max(axis=1) - by_class.min(axis=1) <= 1).all()
    assert abs(sweep_leaf_filter(PAPER, titanic, holdout="instances")["error"][0] - 0.21) < 0.01
    for call in (cross_decide, sweep_leaf_filter):
        with pytest.raises(ValueError, match=r"holdout='instances'.*holdout='events'"):
            call(PAPER, titanic)


@pytest.mark.parametrize("scale", [0.3, 1, 7, 1e7, 1e15])
def test_dealt_weight_is_either_learnt_or_tested(scale):
    rng = np.random.default_rng(0)
    weights, shares = rng.integers(0, 9, 50) * scale + rng.integers(0, 2, 50) / 4, rng.dirichlet([1, 1, 1], 50)
    tested = np.zeros(50)
    for fold in make_folds(shares, weights, 7, holdout="instances")[1]:
        held = np.bincount(fold.test, fold.test_weight, 50)
        assert_allclose(held + np.bincount(fold.train, fold.train_weight, 50), weights, rtol=1e-12)
        tested += held
    assert_allclose(tested, weights, rtol=1e-12)


def test_weightless_events_move_no_other():
    events = random_events(1)
    counted = events.weights > 0
    whole, part = (cross_decide(PAPER, some, cv=3, holdout="events") for some in (events, events[counted]))
    assert_frame_equal(whole[counted].drop(columns="row"), part.drop(columns="row"))


@pytest.mark.filterwarnings("error")
def test_a_fold_may_lack_a_class():
    X, y = np.arange(21.0)[:, None], ["b"] * 10 + ["c"] * 10 + ["a"]
    decided = cross_decide(PAPER, X, y, pos_label="a", threshold=0.5)
    assert decided.iloc[-1][["prediction", "p(a)", "p(c)"]].tolist() == ["c", 0, 1]
    assert_allclose(decided[["p(a)", "p(b)", "p(c)"]].sum(axis=1), 1)
    held = held_out(UChooClassifier.paper().fit(X[:20], y[:20]), X[10:], y[10:])
    assert list(held.truth) == ["a", "b", "c"] and sweep_table(held)["error"][0] == 1 / 11


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_stay_together(cv):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.random(90), "y": rng.integers(2, size=90), "who": rng.choice(list("abcdefghijk"), 90)}
    )
    own = cross_decide(PAPER, Events.from_frame(frame.assign(w=3), "y", groups="who", weight="w"), cv=cv)
    given = cross_decide(PAPER, frame[["x"]], frame["y"], cv=cv, groups=frame["who"], sample_weight=np.full(90, 3))
    assert_frame_equal(own, given)
    assert own.groupby(frame["who"])["fold"].nunique().eq(1).all() and own["fold"].nunique() == 4


def test_splitters_and_pairs():
    iris = load_dataset("iris")
    splitter = StratifiedKFold(3, shuffle=True, random_state=1)
    decided = cross_decide(PAPER, iris, cv=splitter)
    assert_frame_equal(decided, cross_decide(PAPER, iris, cv=splitter.split(iris.weights, iris.labels)))
    assert_frame_equal(
        decided, cross_decide(PAPER, iris, cv=[(decided["fold"] != k, decided["fold"] == k) for k in range(3)])
    )
    assert len(cross_decide(PAPER, iris, cv=ShuffleSplit(4, test_size=10, random_state=0))) == 40
    assert not cross_decide(PAPER, iris)["fold"].equals(cross_decide(PAPER, iris, random_state=1)["fold"])


def test_rules_join_every_fold_and_are_never_tested():
    events = random_events(2)
    rule = {"size": ANY, "colour": "red", "class": "D", "w": 500}
    rules = Events.from_frame(pd.DataFrame([rule]), "class", weight="w")
    held = cross_fit(PAPER, events, cv=3, holdout="events", rules=rules)
    assert held.row.tolist() == list(range(len(events))) and held.truth["D"].sum() == 0
    for fold in range(3):
        by_hand = UChooClassifier.paper().fit(Events.concat([events[held.fold != fold], rules]))
        assert_allclose(held.descent.proba[held.fold == fold], by_hand.predict_proba(events[held.fold == fold]))


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_parallel_folds_give_the_same_result_and_report_progress(backend):
    events, calls = random_events(3), []
    with joblib.parallel_config(backend):
        held = cross_fit(PAPER, events, cv=3, holdout="instances", n_jobs=2, progress=lambda *done: calls.append(done))
    assert_frame_equal(held.decide(), cross_decide(PAPER, events, cv=3, holdout="instances"))
    assert calls == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": 15}, "at least 15 events"),
        ({"cv": 15, "holdout": "instances"}, "at least 15 instances"),
        ({"cv": 2.5}, "cv must be a count"),
        ({"cv": []}, "cv must be a count"),
        ({"cv": [([0, 1], [99])]}, "positions below 14"),
        ({"cv": [(range(14), np.zeros(14, bool))]}, "some to test"),
        ({"holdout": "rows"}, "holdout must be"),
        ({"holdout": "instances", "groups": range(14)}, "no groups"),
        ({"holdout": "instances", "cv": KFold()}, "must be a count"),
        ({"groups": [0, 1] * 7}, "at least 10 groups"),
        ({"groups": [0, 1]}, "groups has 2 rows"),
        ({"groups": [None] * 14}, "groups is missing in row 0"),
        ({"sample_weight": [2] * 14}, "say what to hold out"),
        ({"sample_weight": [-1] * 14}, "negative"),
        ({"sample_weight": [0] * 14}, "nothing to test"),
        ({"step": 0}, "step must be"),
        ({"step": 1e-9}, "at most 1,000,000"),
        ({"stop": 30}, "between 0 and 1"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        sweep_leaf_filter(PAPER, load_dataset("weather"), **options)
