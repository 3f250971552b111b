"""Simulations of the certificate's promise, on sources whose true error is known at every threshold."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from uchoo_nb.metrics import certify

TRIALS = 300
GRID = np.linspace(0, 1, 2000)
# Each source lists equally likely groups of rows, the surest first, by their chance of a wrong answer.
SOURCES = {
    "smooth": 0.4 * GRID**2,
    "ten leaves": np.array([0, 0.01, 0.01, 0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5]),
    "just over the target everywhere": np.full(2000, 0.0505),
    "just over the target, in three leaves": np.full(3, 0.0505),
    "overconfident at the top": np.where(GRID < 0.03, 0.4, 0.3 * GRID**3),
}


def simulate(chances, rows, level):
    """The true error and coverage at the certified threshold, in each trial."""
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        group = rng.integers(len(chances), size=rows)
        right = rng.random(rows) >= chances[group]
        least = certify(right, np.ones(rows, bool), -group, max_error=0.05, level=level).min_confidence
        answered = chances[-np.arange(len(chances)) >= least]
        yield answered.sum() / max(len(answered), 1), len(answered) / len(chances)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(("rows", "level"), [(400, 0.8), (4000, 0.95)])
def test_the_promise_holds_and_is_not_timid(name, rows, level):
    chances = SOURCES[name]
    error, coverage = np.array(list(simulate(chances, rows, level))).T
    assert (error > 0.05).sum() <= binom.ppf(0.99, TRIALS, 1 - level)
    counts = np.arange(1, len(chances) + 1)
    possible = counts[chances.cumsum() / counts <= 0.05].max(initial=0) / len(chances)
    if rows > 1000:
        assert coverage.mean() >= 0.75 * possible


def plain_certify(wrong, confidence, max_error, risk):
    """The procedure, one threshold and one test at a time."""
    cuts = np.unique(confidence)[::-1]
    counts = np.array([(confidence >= cut).sum() for cut in cuts])
    enough = binom.cdf(0, counts, max_error) <= risk / 4
    late = [enough & (counts >= share * len(wrong)) for share in (0.1, 0.3, 0.5, 0.75)]
    starts = [allowed.argmax() if allowed.any() else len(cuts) - 1 for allowed in late]
    least, budget = np.inf, 0
    for step, cut in enumerate(cuts):
        budget += starts.count(step) * risk / 4
        if budget and binom.cdf(wrong[confidence >= cut].sum(), counts[step], max_error) <= budget:
            least = cut
        else:
            budget = 0
    return least


@pytest.mark.parametrize("seed", range(30))
def test_it_equals_the_plain_procedure(seed):
    rng = np.random.default_rng(seed)
    confidence = rng.random(rng.integers(20, 400)).round(rng.integers(1, 4))
    wrong = rng.random(len(confidence)) < rng.uniform(0, 0.5) * (1 - confidence) ** 2
    result = certify(wrong, np.zeros_like(wrong), confidence, max_error=0.1, level=0.9)
    assert result.min_confidence == plain_certify(wrong, confidence, 0.1, 0.1)
    assert result.coverage == (confidence >= result.min_confidence).mean()


def test_confidences_that_differ_by_rounding_enter_together():
    right = np.arange(400) < 200
    assert not certify(right, [True] * 400, np.where(right, 0.1 + 0.2, 0.3), max_error=0.05).certified
    assert certify(right, [True] * 400, np.where(right, 0.31, 0.3), max_error=0.05).min_confidence == 0.31


def test_always_healthy_is_certified_and_exposed():
    result = certify(["ill"] * 10 + ["well"] * 990, ["well"] * 1000, [0.99] * 1000, max_error=0.05)
    assert (result.certified, result.coverage, result.error) == (True, 1, 0.01)
    assert result.per_class["recall"].to_dict() == {"ill": 0, "well": 1}


def test_withheld_answers_stay_withheld():
    result = certify([1] * 200, [1] * 100 + [None] * 100, [0.9] * 100 + [np.nan] * 100, max_error=0.05)
    assert (result.certified, result.coverage) == (True, 0.5)


@pytest.mark.parametrize(
    ("rows", "errors", "advice"), [(0, 0, "about 59"), (58, 0, "about 59"), (100, 20, "too often")]
)
def test_cannot_certify(rows, errors, advice):
    result = certify(np.arange(rows) >= errors, [True] * rows, [0.9] * rows, max_error=0.05)
    assert (result.certified, result.min_confidence, result.coverage) == (False, np.inf, 0)
    assert advice in repr(result)


def test_the_rows_asked_for_are_about_enough():
    def attempt(hundreds):
        return certify(
            np.arange(100 * hundreds) % 100 >= 3, [True] * 100 * hundreds, [1] * 100 * hundreds, max_error=0.05
        )

    hundreds = attempt(1).rows_needed // 100
    assert not attempt(hundreds).certified and attempt(hundreds + 1).certified


@pytest.mark.parametrize("name", ["max_error", "level"])
@pytest.mark.parametrize("value", [0, 1, 95, -0.1, np.nan])
def test_rates_must_lie_inside_the_unit_interval(name, value):
    with pytest.raises(ValueError, match=f"{name} must be between 0 and 1"):
        certify([1], [1], [1], **{"max_error": 0.05, name: value})


def test_shares_are_refused():
    with pytest.raises(ValueError, match="not class shares"):
        certify(pd.DataFrame({"a": [0.5], "b": [0.5]}), ["a"], [1], max_error=0.05)
