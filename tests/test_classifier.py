"""The estimator as scikit-learn and its users see it, and the inputs on which trees go wrong."""

import _thread
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_events import LEARNERS, as_events, assert_same_tree, random_frame
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from uchoo_nb import ANY, UChooClassifier, gain_table, load_dataset, load_model
from uchoo_nb.tree import limits, work
from uchoo_nb.tree.progress import watching

learners = pytest.mark.parametrize("learner", LEARNERS.values(), ids=list(LEARNERS))


@learners
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(learner):
    sparse = {"check_sample_weight_equivalence_on_sparse_data": "scikit-learn 1.6 runs it whatever the sparse tag says"}
    results = check_estimator(learner(), on_fail=None, expected_failed_checks=sparse)
    assert len(results) > 40
    assert [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"] == []


def test_grid_search_in_a_pipeline():
    iris = load_dataset("iris")
    pipeline = make_pipeline(StandardScaler(), UChooClassifier())
    search = GridSearchCV(pipeline, {"uchooclassifier__max_depth": [1, 3]})
    search.fit(iris.to_frame()[list(iris.attributes)], iris.labels)
    assert search.best_params_ == {"uchooclassifier__max_depth": 3}


def test_an_unseen_outcome_is_an_empty_branch():
    model = UChooClassifier.paper().fit(pd.DataFrame({"colour": ["red"] * 4 + ["blue"] * 2}), list("AAAABB"))
    green = pd.DataFrame({"colour": ["green"]})
    decision = model.decide(green).iloc[0]
    assert (decision.prediction, decision.confidence, decision.leaf_share) == ("A", pytest.approx(2 / 3), 0)
    assert model.decide(green, leaf_filter=1e-12).prediction.isna().all()


@learners
@pytest.mark.parametrize(
    "values",
    [(0, 1e-9), (1700000000, 1700000001), (1, np.nextafter(1, 2)), (-1.7e308, 1.7e308), (1e308, 1.7e308), (0, 5e-324)],
)
def test_close_and_huge_values_get_one_cut(learner, values):
    X, y = np.repeat(values, 4)[:, None], list("AAAABBBB")
    model = learner().fit(X, y)
    assert model.n_leaves_ == 2 and model.predict(X).tolist() == y
    assert values[0] <= model.fitted_.tree.nodes["cut"][0] < values[1]
    assert np.isfinite(model.predict_proba(np.array([[-1e308], [0], [1e308]]))).all()


def test_a_tree_3000_levels_deep(tmp_path):
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = UChooClassifier.paper().fit(X, y)
    assert model.depth_ == 2999 and len(model.leaves()) == 3000 and model.to_text().count("\n") >= 5997
    model.save(tmp_path / "deep.json")
    for copy in (model, pickle.loads(pickle.dumps(model)), load_model(tmp_path / "deep.json")):
        assert (copy.predict(X) == y).all()
    assert_allclose(model.predict_proba([[np.nan]]), [[0.5, 0.5]])


def test_a_leaf_of_7_in_100_is_kept_at_7_percent():
    model = UChooClassifier.paper(purity=1).fit([[0], [1]], ["A", "B"], [93, 7])
    assert model.leaves(0.07).kept.all() and model.decide([[1]], leaf_filter=0.07).answered.all()
    assert not model.decide([[1]], leaf_filter=0.0700001).answered.any()


@pytest.mark.parametrize("labels", [[3, 7], [False, True], ["a", "b"], [1.0, 2.0]])
def test_decisions_keep_the_index_and_the_labels_types(labels):
    X = pd.DataFrame({"x": [0, 1]}, index=["p", "q"])
    decisions = UChooClassifier.paper().fit(X, labels, [3, 1]).decide(X, leaf_filter=0.5)
    assert type(decisions.prediction.tolist()[0]) is type(labels[0]) and decisions.prediction["p"] == labels[0]
    assert pd.isna(decisions.prediction["q"]) and decisions.confidence["q"] == 1


def test_a_threshold_falls_back_on_the_likeliest_other_class():
    model = UChooClassifier.paper().fit([[0]] * 3, ["A", "B", "C"], [5, 2, 3])
    assert model.decide([[0]], pos_label="B", threshold=0.2).prediction[0] == "B"
    assert model.decide([[0]], pos_label="A", threshold=0.6).iloc[0, :2].tolist() == ["C", 0.3]


@learners
def test_class_weights_equal_sample_weights(learner):
    frame = random_frame(0, rows=200, spread=0)
    heavier = frame.assign(weight=frame.weight * np.where(frame["class"] == "A", 2.5, 1))
    counted = learner().set_params(weight_kind="counts").fit(as_events(heavier))
    assert_same_tree(learner(class_weight={"A": 2.5}).fit(as_events(frame)), counted)
    balanced = learner(class_weight="balanced").fit(as_events(frame))
    assert_allclose(balanced.fitted_.tree.counts[0], frame.weight.sum() / 3)


@learners
def test_an_identifier_costs_no_nodes_per_outcome(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"id": [f"p{i}" for i in range(5000)], "x": rng.random(5000)})
    model = learner().fit(X, (X.x > 0.5) ^ (rng.random(5000) < 0.2))
    assert model.n_nodes_ < 10_000 and len(model.fitted_.tree.routes) < 50_000


def test_overlapping_rules_are_refused_at_the_node_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES", 5000)
    rules = [dict.fromkeys(range(30), ANY) | {i: v, "class": v, "weight": 1e12} for i in range(30) for v in "ab"]
    with pytest.raises(ValueError, match="more than 5,000 nodes"):
        UChooClassifier.paper().fit(as_events(pd.DataFrame(rules).rename(columns=str)))


@pytest.fixture
def interruptible():
    """A process that a shell starts in the background ignores Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_fit_and_its_threads(n_jobs, monkeypatch):
    monkeypatch.setattr(work, "SLICE", 1)
    rng, seen, threads = np.random.default_rng(0), [], threading.active_count()

    def interrupt(done):
        seen.append(done)
        if len(seen) == 5:
            _thread.interrupt_main()

    model = UChooClassifier.paper(n_jobs=n_jobs)
    with pytest.raises(KeyboardInterrupt), watching(interrupt):
        model.fit(rng.random((20_000, 5)), rng.integers(0, 2, 20_000))
    assert max(seen) < 1 and not hasattr(model, "fitted_") and threading.active_count() == threads


def test_gain_table_discounts_missing_cells():
    table = gain_table(pd.DataFrame({"a": ["p", "p", "q", "q", None]}), list("AABBB"))
    assert_allclose(table.loc["a", ["gain", "split_info"]], [0.8, -0.8 * np.log2(0.4) - 0.2 * np.log2(0.2)])
