"""Counts, survey weights and AdaBoost's weights each give a sound model, or a refusal that names the choice."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier

from uchoo_nb import Events, UChooClassifier, load_dataset

CHOICE = "weight_kind='counts' if .* weight_kind='relative' if"


def noisy(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    return X, (X[:, 0] + X[:, 1] > 0) ^ (rng.random(rows) < 0.15), rng.lognormal(-0.125, 0.5, rows)


X, y, survey = noisy(2000, 0)
new_X, new_y, _ = noisy(2000, 1)


@pytest.mark.parametrize(
    "weights",
    [survey * 5000, np.round(survey * 5000), np.round(survey * 20), survey / 100, 50, np.where(y, 1, 100)],
    ids=["survey", "whole", "small", "tiny", "equal", "thinned"],
)
@pytest.mark.parametrize("digits", [6, 0], ids=["fine", "coarse"])
def test_weights_that_are_not_plain_are_refused(weights, digits):
    with pytest.raises(ValueError, match=CHOICE):
        UChooClassifier().fit(X.round(digits), y, np.broadcast_to(weights, len(y)))


def test_the_scale_of_relative_weights_is_irrelevant():
    model = UChooClassifier().fit(X, y, survey)
    assert model.score(new_X, new_y) > 0.8 and not model.decide(new_X, min_confidence=0.99).answered.any()
    assert_allclose(model.leaves().weight.sum(), survey.sum() ** 2 / (survey**2).sum())
    for kind, factor in [("relative", 5000), ("relative", 1e-200), ("relative", 1e200), ("auto", 1 / survey.sum())]:
        scaled = UChooClassifier(weight_kind=kind).fit(X, y, survey * factor)
        assert_allclose(scaled.predict_proba(new_X), model.predict_proba(new_X), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "values", "noise"), [(50_000, 4, 0.2), (50_000, 4, 0), (20_000, 9, 0), (3000, 9, 0.2)]
)
def test_a_grouped_table_counts(rows, values, noise):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.binomial(values - 1, 0.5, (rows, 4)), columns=list("abcd"))
    frame["y"] = (frame.a > frame.b) ^ (rng.random(rows) < noise)
    whole = UChooClassifier().fit(Events.from_frame(frame, "y"))
    for table in (
        Events.from_frame(frame, "y").compact(),
        Events.from_frame(frame.value_counts().reset_index(), "y", weight="count"),
    ):
        assert_allclose(UChooClassifier().fit(table).predict_proba(frame), whole.predict_proba(frame), atol=1e-9)


def test_the_titanic_and_a_few_heavy_rows_count():
    assert UChooClassifier().fit(load_dataset("titanic")).leaves().weight.sum() == pytest.approx(2201)
    weights = np.r_[[300.5] * 5, np.ones(len(y) - 5)]
    assert UChooClassifier().fit(X, y, weights).leaves().weight.sum() == pytest.approx(weights.sum())


def test_the_presets_count():
    assert UChooClassifier.c45(max_depth=1).fit(X, y, survey * 50).leaves().weight.sum() == pytest.approx(
        50 * survey.sum()
    )


def test_ensembles_beat_their_member():
    stump = UChooClassifier(max_depth=1)
    alone = stump.fit(X, y).score(new_X, new_y)
    assert AdaBoostClassifier(stump, n_estimators=20, random_state=0).fit(X, y).score(new_X, new_y) > alone + 0.08
    assert BaggingClassifier(UChooClassifier(), n_estimators=3, random_state=0).fit(X, y).score(new_X, new_y) > 0.8
