"""Cross-validation and the sweep, against fitting and deciding each fold by hand."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.stats import t as student
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GroupKFold,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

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
from uchoo_nb.experiments.comparison import compare
from uchoo_nb.experiments.cross import cross_fit
from uchoo_nb.experiments.folds import later_folds, make_folds
from uchoo_nb.experiments.sizes import sweep_leaves
from uchoo_nb.experiments.sweep import ROUND_FILTERS, recommended_filter, sweep_table

PAPER = UChooClassifier.paper()
MODELS = [PAPER, UChooClassifier.c45(), UChooClassifier(weight_kind="relative")]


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
@pytest.mark.parametrize("model", [*MODELS, UChooClassifier.paper(costs={"C": 3}).with_options(min_confidence=0.5)])
def test_the_sweep_equals_filtering_at_each_step(model, seed):
    events = random_events(seed)
    pairs = list(KFold(3, shuffle=True, random_state=seed).split(events.weights))
    trees = [UChooClassifier(**model.get_params()).fit(events[train]) for train, _ in pairs]
    lightest_top = min(tree.leaves()["leaf_share"].max() for tree in trees)
    tested, expected = events[np.concatenate([test for _, test in pairs])], []
    for share in np.arange(0, lightest_top * (1 - 1e-9), 0.04):
        parts = [tree.decide(events[test], leaf_filter=share) for tree, (_, test) in zip(trees, pairs, strict=True)]
        result = metrics.confusion(tested.class_shares, pd.concat(parts)["prediction"], sample_weight=tested.weights)
        leaves = np.mean([(tree.leaves()["leaf_share"] >= share * (1 - 1e-9)).sum() for tree in trees])
        expected.append(
            [share, leaves, result.counts.sum(), result.coverage, result.error, result.per_class["coverage"].min()]
        )
    table = sweep_leaf_filter(model, events, cv=pairs, step=0.04, stop=1)
    assert list(table) == ["leaf_filter", "leaves", "answered_weight", "coverage", "error", "least_coverage"]
    assert_allclose(table, expected, atol=1e-12)


def test_the_sweep_keeps_a_leaf_at_its_own_share_and_ends_before_the_heaviest():
    frame = pd.DataFrame({"x": list("abcde"), "y": list("ABABA"), "w": [7, 28, 25, 20, 20]})
    events = Events.from_frame(frame, "y", weight="w")
    table = sweep_leaf_filter(PAPER, events, cv=[(range(5), range(5))]).set_index("leaf_filter")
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
    for model in (PAPER, UChooClassifier()):
        assert_frame_equal(cross_decide(model, titanic), cross_decide(model, titanic, holdout="instances"))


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
    costly = cross_decide(UChooClassifier(costs={"a": 9, "b": 2}).with_options(pos_label="a"), X, y)
    assert costly["prediction"].iloc[-1] == "c"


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
        by_hand = UChooClassifier.paper().fit(events[held.fold != fold], rules=rules)
        assert_allclose(held.descent.proba[held.fold == fold], by_hand.predict_proba(events[held.fold == fold]))


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing"])
def test_parallel_folds_give_the_same_result_and_report_progress(backend):
    events, calls = random_events(3), []
    with joblib.parallel_config(backend):
        held = cross_fit(PAPER, events, cv=3, holdout="instances", n_jobs=2, progress=lambda *done: calls.append(done))
    assert_frame_equal(held.decide(), cross_decide(PAPER, events, cv=3, holdout="instances"))
    assert calls == [(2, 3), (3, 3)]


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


def noisy(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, np.where(X[:, 0] + rng.normal(size=rows) > 1, "bad", "good")


def test_cross_validation_follows_the_kind_of_the_weights():
    X, y = noisy()
    survey = np.round(np.random.default_rng(0).lognormal(8, 0.5, len(y)))
    with pytest.raises(ValueError, match="weight_kind='relative'"):
        cross_decide(UChooClassifier(), X, y, sample_weight=survey)
    for model in (PAPER, GaussianNB()):
        with pytest.raises(ValueError, match=r"holdout='instances'.*holdout='events'"):
            cross_decide(model, X, y, sample_weight=survey)
    named = cross_decide(UChooClassifier(weight_kind="relative"), X, y, sample_weight=survey)
    for weights, holdout in [(survey, "events"), (survey / survey.sum(), None), (survey / survey.mean(), None)]:
        decided = cross_decide(UChooClassifier(), X, y, sample_weight=weights, holdout=holdout)
        assert_allclose(decided["p(bad)"], named["p(bad)"], atol=1e-6)
    assert len(cross_decide(UChooClassifier(weight_kind="counts"), X, y, sample_weight=np.full(len(y), 3))) > 2 * len(y)
    assert len(cross_decide(UChooClassifier(), X, y, sample_weight=np.where(y == "bad", 2, 1))) == len(y)


def test_a_models_own_costs_and_options_are_followed():
    (X, y), folds = noisy(), KFold(3)
    model = UChooClassifier(costs={"bad": 5}).with_options(referral_cost=0.7)
    decided = cross_decide(model, X, y, cv=folds).drop(columns=["row", "fold", "weight"])
    by_hand = [model.fit(X[train], y[train]).decide(X[test]) for train, test in folds.split(X)]
    assert_frame_equal(decided, pd.concat(by_hand, ignore_index=True))
    assert not decided["answered"].all() and cross_decide(model, X, y, referral_cost=9)["answered"].all()


@pytest.mark.filterwarnings("ignore:The rule in row 20")
def test_a_summary_and_firm_rules_among_the_events_are_learnt_and_never_tested():
    frame = pd.DataFrame({"x": [*"ab" * 10, "z"], "y": [*"AB" * 10, "C"], "w": [1] * 20 + [np.inf]})
    events = Events.from_frame(frame, "y", weight="w")
    for held in (
        cross_fit(PAPER, events, cv=2),
        cross_fit(PAPER, events[:20], cv=2, summary=events[20].with_weights(9)),
    ):
        assert held.weight.sum() == 20 and all("C" in tree.classes for tree in held.trees)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        FixedThresholdClassifier(GaussianNB(), threshold=0.2, pos_label=0),
        make_pipeline(StandardScaler(), UChooClassifier(costs={0: 5})),
        RidgeClassifier(),
    ],
)
def test_any_classifier_answers_as_it_does_in_scikit_learn(model):
    (X, y), folds = noisy(), KFold(3)
    decided = cross_decide(model, X, y := 1 * (y == "good"), cv=folds)
    assert list(decided) == ["prediction", "confidence", "answered", "p(0)", "p(1)", "row", "fold", "weight"]
    assert decided["prediction"].tolist() == cross_val_predict(model, X, y, cv=folds).tolist()
    if hasattr(model, "predict_proba"):
        assert_allclose(decided[["p(0)", "p(1)"]], cross_val_predict(model, X, y, cv=folds, method="predict_proba"))


def test_other_models_get_their_input_as_it_came_and_their_weights():
    words, y = ["red apple", "green apple", "red car", "fast car"] * 5, [0, 0, 1, 1] * 5
    for model, X in [
        (make_pipeline(CountVectorizer(), MultinomialNB()), words),
        (MultinomialNB(), CountVectorizer().fit_transform(words)),
    ]:
        assert cross_decide(model, X, y, cv=2)["prediction"].tolist() == y
    (X, y), folds, model = noisy(), KFold(3), make_pipeline(StandardScaler(), LogisticRegression())
    weights = np.where(y == "bad", 9.0, 1)
    expected = cross_val_predict(model, X, y, cv=folds, params={"logisticregression__sample_weight": weights})
    assert cross_decide(model, X, y, cv=folds, sample_weight=weights)["prediction"].tolist() == expected.tolist()
    low = cross_decide(model, X, y, pos_label="bad", threshold=0.1)
    assert ((low["prediction"] == "bad") == (low["p(bad)"] >= 0.1)).all()


def test_compare_equals_the_corrected_test_by_hand():
    (X, y), folds, calls = noisy(), KFold(5), []
    models = {"tree": UChooClassifier(), "bayes": GaussianNB()}
    table = compare(models, X, y, cv=folds, progress=lambda *done: calls.append(done))
    ours, theirs = (1 - cross_val_score(model, X, y, cv=folds) for model in models.values())
    gap, reach = (theirs - ours).mean(), student.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * (theirs - ours).var(ddof=1))
    assert_allclose(
        table.loc["bayes", ["error", "difference", "low", "high"]], [theirs.mean(), gap, gap - reach, gap + reach]
    )
    assert "cost" not in table and calls == [(done, 10) for done in range(1, 11)]
    twins = compare({"one": PAPER, "other": PAPER}, X, y, random_state=None)
    assert not twins[["difference", "low", "high"]].to_numpy().any()


def test_compare_scores_all_by_the_same_costs():
    (X, y), costs = noisy(), {"bad": 5}
    table = compare({"plain": GaussianNB(), "careful": UChooClassifier(costs=costs)}, X, y)
    assert_allclose(
        table["cost"]["plain"], metrics.confusion(y, cross_decide(GaussianNB(), X, y)["prediction"]).cost(costs)
    )
    assert table["difference"]["careful"] == table["cost"].diff().iloc[1] < 0
    with pytest.raises(ValueError, match="different costs"):
        compare({"five": UChooClassifier(costs=costs), "two": UChooClassifier(costs={"bad": 2})}, X, y)


def test_sweep_leaves_equals_cross_deciding_at_each_size():
    (X, y), costs = noisy(), {"bad": 3}
    table = sweep_leaves(UChooClassifier.crisp(costs=costs), X, y, sizes=[4, 1], cv=3)
    assert table["max_leaves"].tolist() == [1, 4] and (table["leaves"] <= table["max_leaves"]).all()
    for row in table.itertuples():
        decided = cross_decide(UChooClassifier.crisp(row.max_leaves, costs=costs), X, y, cv=3)
        result = metrics.confusion(y, decided["prediction"])
        aurc = metrics.risk_coverage(y, decided["prediction"], decided["confidence"]).aurc
        assert_allclose(
            [row.error, row.cost, row.aurc, row.brier],
            [result.error, result.cost(costs), aurc, metrics.brier(y, decided)],
        )


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_a_recommended_filter_protects_each_class(seed):
    X, y = noisy(1000, seed)
    held = cross_fit(UChooClassifier.paper(purity=1, min_leaf_weight=8), X, y, cv=3)
    table = sweep_table(held, ROUND_FILTERS)
    shares = 0, recommended_filter(held, table), best_leaf_filter(table, 0.8, 0)
    before, after, reckless = (
        metrics.confusion(y, held.with_options(leaf_filter=one).decide()["prediction"], pos_label="bad")
        for one in shares
    )
    assert after.per_class["coverage"].min() >= 0.5 and after.recall >= 0.8 * before.recall - 1e-9 > reckless.recall


@pytest.mark.parametrize("distinct", [2, 7, 500])
def test_later_folds_never_learn_from_the_future(distinct):
    times = np.random.default_rng(0).integers(distinct, size=300)
    pairs = later_folds(times)
    tested = np.concatenate([test for _, test in pairs])
    assert all(times[train].max() < times[test].min() for train, test in pairs)
    assert sorted(tested) == np.flatnonzero(times >= times[tested].min()).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: cross_decide(GaussianNB(), X, y, leaf_filter=0.1), "need a UChooClassifier"),
        (lambda X, y: cross_decide(UChooClassifier, X, y), "must be a scikit-learn classifier"),
        (lambda X, y: cross_decide(LinearRegression(), X, 1 * (y == "bad")), "Is it a classifier"),
        (lambda X, y: cross_decide(PAPER, X, y, min_confidense=0.5), "not a decision option"),
        (lambda X, y: cross_decide(UChooClassifier(costs={"Bad": 5}), X, y), "names the class 'Bad'"),
        (lambda X, y: sweep_leaves(PAPER, X, y, sizes=[0, 4]), "sizes must be"),
        (lambda X, y: sweep_leaves(GaussianNB(), X, y), "must be a UChooClassifier"),
        (lambda X, y: compare([PAPER], X, y), "must be a dict"),
    ],
)
def test_refusals_of_models_and_options(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(*noisy(40))
