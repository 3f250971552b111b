"""Costs and decision options: what the model keeps, and what it refuses."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from uchoo_nb import UChooClassifier, load_model, metrics

rng = np.random.default_rng(0)
X = pd.DataFrame({"x": rng.normal(size=1500), "z": rng.normal(size=1500)})
y = np.where(X.x + rng.logistic(size=1500) > 1.5, "bad", "good")
THREE = np.array(["a", "b", "c"])[np.digitize(X.x + rng.normal(size=1500), [-1, 1])]


def test_the_answer_has_the_least_expected_cost():
    table = pd.DataFrame(rng.uniform(0, 5, (3, 3)), index=list("cab"), columns=list("bca"))
    model = UChooClassifier(costs=table).fit(X, THREE)
    proba = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    expected = proba @ table.T
    assert (model.predict(X) == expected.idxmin(axis=1)).all()
    limit = expected.min(axis=1).quantile(0.4) + 1e-6
    assert (model.decide(X, referral_cost=limit).answered == (expected.min(axis=1) <= limit)).all()


def test_probabilities_stay_probabilities():
    model = UChooClassifier(costs={"bad": 5}).fit(X, y)
    assert model.predict_proba(X)[:, 0].mean() == pytest.approx(np.mean(y == "bad"), abs=0.02)
    assert np.mean(model.predict(X) == "bad") > 2 * np.mean(y == "bad")


def test_a_referral_without_costs_is_a_least_confidence():
    model = UChooClassifier().fit(X, y)
    answered = model.decide(X, referral_cost=0.2).answered
    assert 0 < answered.mean() < 1 and answered.equals(model.decide(X, min_confidence=0.8).answered)


def test_options_outlast_saving_cloning_and_fitting(tmp_path):
    plain, options = UChooClassifier().fit(X, y), {"pos_label": "bad", "threshold": 0.2, "referral_cost": 0.6}
    expected, model = plain.decide(X, **options), plain.with_options(**options)
    model.save(tmp_path / "model.json")
    unfitted = UChooClassifier().with_options(**options)
    copies = load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)
    for copy in (model, *copies, unfitted.fit(X, y)):
        pd.testing.assert_frame_equal(copy.decide(X), expected)
        assert (copy.predict(X) == np.where(expected["p(bad)"] >= 0.2, "bad", "good")).all()
    assert model.fitted_.tree is plain.fitted_.tree and plain.decide(X).answered.all() and not expected.answered.all()


def test_options_can_be_overridden_and_taken_away():
    plain = UChooClassifier().fit(X, y)
    model = plain.with_options(min_confidence=0.9).with_options(pos_label="bad", threshold=0.2)
    assert not model.decide(X).answered.all() and model.decide(X, min_confidence=0).answered.all()
    pd.testing.assert_frame_equal(model.with_options(threshold=None, min_confidence=None).decide(X), plain.decide(X))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: UChooClassifier(costs={"bad": -1}).fit(X, y), "0 or more, not -1"),
        (lambda: UChooClassifier(costs={"bad": np.nan}).fit(X, y), "0 or more, not nan"),
        (lambda: UChooClassifier(costs=[[0, 1], [5, 0]]).fit(X, y), "must be a dict"),
        (lambda: UChooClassifier(costs={"ill": 5}).fit(X, y), "names the class 'ill'"),
        (lambda: UChooClassifier(costs={"bad": 5}).fit(X, y).decide(X, pos_label="bad", threshold=0.2), "not both"),
        (lambda: UChooClassifier(costs={"bad": 5}).with_options(pos_label="bad", threshold=0.2).fit(X, y), "not both"),
        (lambda: UChooClassifier().with_options(referral_cost=-1), "referral_cost must be"),
        (lambda: UChooClassifier().with_options(treshold=0.2), "'treshold' is not a decision option"),
        (lambda: UChooClassifier.crisp(0).fit(X, y), "max_leaves must be"),
        (lambda: UChooClassifier(missing="drop").fit(X, y), "missing must be one of"),
        (lambda: UChooClassifier(monotonic_cst={"x": 1}).fit(X, THREE), "needs two classes"),
        (lambda: UChooClassifier(depth=3), r"UChooClassifier.__init__\(\) got an unexpected keyword"),
    ],
)
def test_impossible_settings(make, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make()


@pytest.mark.parametrize("classes", [[0, 1], [-1, 1], [False, True], [-1, 0, 1], [1, 2], ["a", "b"]], ids=str)
def test_decisions_and_metrics_agree_on_the_positive_class(classes):
    model = UChooClassifier().fit([[0]] * len(classes), classes)
    try:
        metrics.recall(classes, classes)
    except ValueError:
        with pytest.raises(ValueError, match="pos_label"):
            model.decide([[0]], threshold=0.1)
    else:
        assert model.decide([[0]], threshold=0.1).prediction[0] == 1


def test_explain_holds_each_rule_once():
    shops = pd.DataFrame({"shop": [f"shop number {k}" for k in range(2000)]})
    model = UChooClassifier(missing="spread").fit(shops, np.arange(2000) % 2, sample_weight=np.full(2000, 5))
    met = model.explain(shops)
    assert met.rule.cat.categories.str.len().max() > 10_000 and met.memory_usage(deep=True).sum() < 500_000
    assert_allclose(met.groupby("row").mass.sum(), 1)
