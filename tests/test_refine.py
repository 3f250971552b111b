"""Leaves as events, and refining."""

import pickle

import numpy as np
import pandas as pd
import pytest
from made_up_trees import made_up_model, made_up_rows
from sklearn.exceptions import NotFittedError

from uchoo_nb import ANY, Events, UChooClassifier, about, between, load_dataset, load_model
from uchoo_nb.model.refinement.stand_ins import stand_ins

LEARNERS = [UChooClassifier, UChooClassifier.paper, UChooClassifier.c45]


def pumps(count, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"heat": rng.normal(size=count).round(2), "seal": rng.choice(list("abc"), count)})
    X["since"] = pd.to_datetime(rng.integers(19000, 20000, count), unit="D")
    return X, np.where(((X["heat"] > 0.3) & (X["seal"] != "a")) ^ (rng.random(count) < 0.05), "fix", "run")


def class_weights(model):
    return model.fitted_.tree.counts[0]


def as_table(name):
    events = load_dataset(name)
    return events.to_frame()[events.attributes], events.labels


@pytest.mark.parametrize("name", ["wine", "tic-tac-toe", "weather"])
@pytest.mark.parametrize("learner", [UChooClassifier.paper, UChooClassifier.c45, lambda: UChooClassifier(softness=0)])
def test_each_event_lies_wholly_in_its_leaf_and_has_its_weights(name, learner):
    model = learner().fit(load_dataset(name))
    events, leaves = model.to_events(), model.leaves().query("weight > 0")
    assert model.explain(events)["leaf"].tolist() == leaves.index.tolist() == events.index.tolist()
    np.testing.assert_allclose(events.class_shares.mul(events.weights, axis=0), model.fitted_.tree.counts[leaves.index])
    assert events.schema == model.fitted_.schema
    assert model.to_events(0.1).index.tolist() == model.leaves(0.1).query("kept").index.tolist()
    old = stand_ins(model.fitted_, load_dataset(name)[:9], np.ones(len(model.classes_)))
    ends = model.explain(old)
    assert len(ends) == len(old)
    np.testing.assert_allclose(pd.Series(old.weights).groupby(ends["leaf"]).sum(), leaves["weight"])


def test_events_of_dates_of_one_leaf_and_of_no_leaf():
    X = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-09"]), "empty": np.nan, "weight": [1, 1]})
    model = UChooClassifier.paper().fit(X, ["A", "B"])
    assert UChooClassifier.paper().fit(model.to_events()).predict(X).tolist() == ["A", "B"]
    assert len(model.to_events(leaf_filter=1)) == 0
    assert UChooClassifier().fit(UChooClassifier().fit(X, ["A", "A"]).to_events()).n_leaves_ == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_weights_add_up_and_the_old_model_is_untouched(learner):
    model, (X, y) = learner().fit(*pumps(300, 0)), pumps(100, 1)
    before, refined = pickle.dumps(model.fitted_.tree), model.refine(X, y, old_weight=0.5)
    np.testing.assert_allclose(class_weights(refined), class_weights(model) / 2 + np.unique_counts(y).counts)
    assert pickle.dumps(model.fitted_.tree) == before and refined.get_params() == model.get_params()
    assert model.refine(X, y, old_weight=0).to_text() == learner().fit(X, y).to_text()


@pytest.mark.parametrize("learner", LEARNERS)
def test_order_weights_and_a_saved_file_change_nothing(learner, tmp_path):
    model, (X, y) = learner().fit(*pumps(300, 0)), pumps(80, 1)
    model.save(tmp_path / "model.json")
    new, counts = Events.from_frame(X.assign(action=y), "action"), np.arange(80) % 3
    repeated = new[np.random.default_rng(0).permutation(np.repeat(np.arange(80), counts))]
    expected = model.refine(new.with_weights(counts)).predict_proba(X)
    np.testing.assert_allclose(load_model(tmp_path / "model.json").refine(repeated).predict_proba(X), expected)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", ["wine", "tic-tac-toe"])
def test_three_rows_do_not_overturn_a_tree(learner, name):
    X, y = as_table(name)
    model = learner().fit(X, y)
    assert (model.refine(X.iloc[[0, 70, -1]], y[[0, 70, -1]]).predict(X) == model.predict(X)).mean() > 0.97


def test_old_weight_decides_a_disagreement():
    X = pd.DataFrame({"x": np.arange(100.0)})
    model, flipped = UChooClassifier().fit(X, X["x"] > 49), X["x"] <= 49
    assert model.refine(X, flipped, old_weight=4).score(X, flipped) < 0.1
    assert model.refine(X, flipped, old_weight=0.25).score(X, flipped) > 0.9


def test_the_old_weight_has_no_say_beyond_the_old_range():
    model = UChooClassifier().fit(pd.DataFrame({"x": np.arange(1000.0)}), ["A"] * 1000)
    refined = model.refine(pd.DataFrame({"x": np.arange(2000.0, 2030)}), ["B"] * 30)
    assert refined.predict(pd.DataFrame({"x": [500, 2005]})).tolist() == ["A", "B"]


def test_new_and_absent_attributes():
    model, (X, y) = UChooClassifier().fit(*pumps(100, 0)), pumps(400, 1)
    X["oil"] = np.arange(400) % 4
    y = np.where(X["oil"] == 3, "scrap", y)
    refined = model.refine(X.iloc[:, ::-1].assign(**{"class": y}), y)
    assert refined.feature_names_in_.tolist() == ["heat", "seal", "since", "oil"] and refined.score(X, y) > 0.9
    with pytest.warns(UserWarning, match="lacks 'heat', 'seal'"):
        assert model.refine(X[["since"]][:5], y[:5]).score(*pumps(200, 2)) > 0.85


def test_arrays_stay_unnamed_and_types_stay_the_models():
    X, y = np.column_stack([np.arange(60.0), np.arange(60) % 3]), (np.arange(60) % 3 == 1).astype(np.int8)
    refined = UChooClassifier(categorical=[1]).fit(X, y).refine(X, y).refine(pd.DataFrame(X, columns=["a", "b"]), y)
    assert refined.classes_.dtype == np.int8 and not hasattr(refined, "feature_names_in_")
    assert refined.fitted_.schema[1].outcomes == (0, 1, 2) and refined.score(X, y) == 1
    frame, grades = pd.DataFrame({"zip": [2**60, 2**60 + 1] * 9}), pd.Series([0.5, 1.5] * 9, name="grade")
    model = UChooClassifier(categorical=["zip", "grade"]).fit(frame, grades)
    assert model.refine(frame, grades).predict(frame).tolist() == grades.tolist()
    assert UChooClassifier().fit(*pumps(50, 0)).refine(pumps(9, 1)[0].to_numpy(), pumps(9, 1)[1]).n_features_in_ == 3


@pytest.mark.parametrize("class_weight", [{"fix": 5}, "balanced"])
def test_class_weights_are_applied_once(class_weight):
    X, y = pumps(1000, 0)
    model = UChooClassifier(class_weight=class_weight).fit(X, y)
    np.testing.assert_allclose(class_weights(model.refine(X, y)), 2 * class_weights(model), rtol=0.01)


def test_new_events_may_be_rules_and_attributes_may_have_many_outcomes():
    rule = {"heat": about(-1, 0.2), "seal": ANY, "since": None, "class": {"fix": 9, "run": 1}, "w": 500}
    rules = Events.from_frame(pd.DataFrame([rule, rule | {"heat": between(-3, -2)}]), "class", weight="w")
    X = pumps(50, 1)[0].assign(heat=-1.0)
    assert set(UChooClassifier().fit(*pumps(200, 0)).refine(rules).predict(X)) == {"fix"}
    X, y = pd.DataFrame({"town": [f"t{i % 300}" for i in range(3000)]}), np.arange(3000) % 3 == 0
    assert UChooClassifier().fit(X, y).refine(X[:50], y[:50]).score(X, y) == 1


@pytest.mark.parametrize("seed", range(3))
def test_awkward_trees(seed):
    model = made_up_model(25, seed=seed)
    X = made_up_rows(model.fitted_, 60, seed=seed)
    np.testing.assert_allclose(class_weights(model.refine(X, model.predict(X))).sum(), 1060)
    np.testing.assert_allclose(class_weights(UChooClassifier().fit(model.to_events())), class_weights(model))


@pytest.mark.parametrize("learner", LEARNERS)
def test_ten_refinements_do_not_run_away(learner):
    model = learner().fit(*pumps(100, 0))
    for seed in range(1, 11):
        model = model.refine(*pumps(100, seed))
    whole = learner().fit(*pumps(1100, 11))
    assert model.n_leaves_ <= 2 * whole.n_leaves_ + 5 and model.score(*pumps(2000, 12)) > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heat": "warm"}, "'heat'"),
        ({"heat": pd.Timestamp("2024-01-01")}, "'heat'"),
        ({"seal": 3.5}, "'seal'"),
        ({"since": 7}, "'since'"),
        ({"since": "soon"}, "'since'"),
    ],
)
def test_a_conflict_of_types_names_the_column(change, message):
    model, (X, y) = UChooClassifier().fit(*pumps(100, 0)), pumps(20, 1)
    before = model.to_text()
    for data in [(X.assign(**change), y), (Events.from_frame(X.assign(**change, y=y), "y"),)]:
        with pytest.raises(ValueError, match=message):
            model.refine(*data)
    assert model.to_text() == before


def test_other_refusals():
    model, (X, y) = UChooClassifier().fit(*pumps(100, 0)), pumps(20, 1)
    for data, message in [
        ((X, np.arange(20) % 2), "'class'"),
        ((X,), "no class"),
        ((X[:0], y[:0]), "no new events"),
        ((X.add_prefix("other "), y), "none of the model's columns"),
        ((np.zeros((20, 2)), y), "2 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.refine(*data)
    for old_weight in (-1, np.nan, np.inf, "1", None):
        with pytest.raises(ValueError, match="old_weight"):
            model.refine(X, y, old_weight=old_weight)
    with pytest.raises(NotFittedError):
        UChooClassifier().refine(X, y)


def test_a_column_that_was_empty_takes_any_type():
    (X, y), (more, labels) = pumps(100, 0), pumps(100, 1)
    refined = UChooClassifier().fit(X.assign(note=np.nan), y).refine(more.assign(note="seen"), labels)
    assert refined.fitted_.schema[-1].outcomes == ("seen",)


@pytest.mark.parametrize("learner", LEARNERS)
def test_kept_tests_make_a_sound_tree_with_a_new_class_and_outcome(learner, tmp_path):
    X, y = as_table("tic-tac-toe")
    model, more = learner(class_weight="balanced").fit(X, y), X[:2].astype(str).assign(**{X.columns[4]: "torn"})
    refined = model.refine(more, y[:2])
    assert refined.leaves()["rule"].equals(model.leaves()["rule"])
    np.testing.assert_allclose(refined.leaves()["weight"].sum(), 960, rtol=0.01)
    refined = learner().fit(X, y).refine(more, ["draw", y[0]])
    refined.save(tmp_path / "model.json")
    assert len(load_model(tmp_path / "model.json").classes_) == 3
    np.testing.assert_allclose(refined.leaves()["weight"].sum(), 960)
    assert learner().fit(X, y).set_params(max_depth=2).refine(more, y[:2]).depth_ <= 2


def test_drawn_rows_stay_in_their_leaves_and_keep_the_weights(monkeypatch):
    monkeypatch.setattr("uchoo_nb.model.refinement.stand_ins.MOST_SPREAD", 0)
    model, (X, y) = UChooClassifier.paper(purity=1).fit(*pumps(300, 0)), pumps(50, 1)
    old = stand_ins(model.fitted_, Events.from_frame(X.assign(y=y), "y"), np.ones(2))
    reached = pd.Series(old.weights).groupby(model.decide(old)["leaf"]).sum()
    assert len(old) == len(old.expand()) == 1200
    np.testing.assert_allclose(reached, model.leaves().query("weight > 0")["weight"])
    assert model.refine(X, y).score(*pumps(500, 2)) > 0.85


def test_limits_rules_and_survey_weights_hold_in_a_refined_tree():
    X, y = pumps(600, 0)
    model = UChooClassifier().fit(X, y)
    assert model.set_params(max_leaves=2).refine(X[:3], y[:3]).n_leaves_ <= 2
    new = Events.from_frame(X[:50].assign(**{"class": y[:50]}), "class")
    firm = Events.from_frame(pd.DataFrame([{"heat": between(-2, -1), "class": "fix"}]), "class").with_weights(np.inf)
    refined = model.set_params(max_leaves=None).refine(Events.concat([new, firm]))
    assert set(refined.predict(X.assign(heat=-1.5))) == {"fix"}
    refined = model.set_params(weight_kind="relative").refine(new.with_weights(1234.5))
    assert class_weights(refined).sum() == pytest.approx(650) and refined.weight_kind == "relative"


def test_a_tree_three_thousand_deep():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = UChooClassifier.paper().fit(X, y)
    assert len(model.to_events()) == 3000 and model.refine(X[::7], y[::7]).score(X, y) == 1
