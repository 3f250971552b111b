"""Intervals, costs, printed thresholds and the recall certificate, against SciPy, brute force and simulation."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binom, binomtest

from uchoo_nb import metrics
from uchoo_nb.metrics.calibration import calibration_table
from uchoo_nb.metrics.cutoffs import threshold_text

RATES = ["accuracy", "error", "precision", "recall", "specificity", "coverage"]
# The chance of each actual class (columns: no, yes) with each answer (rows: no, yes, withheld).
SOURCE = np.array([[0.6, 0.05], [0.1, 0.15], [0.06, 0.04]])
ANSWERS = np.array([0, 1, np.nan])


def drawn(rng, rows, chances=SOURCE):
    cell = rng.choice(6, rows, p=chances.ravel() / chances.sum())
    return cell % 2, ANSWERS[cell // 2], cell


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_the_intervals_are_wilsons(level):
    counts = [60, 5, 10, 15, 6, 4]
    result = metrics.confusion([0, 1] * 3, ANSWERS.repeat(2), sample_weight=counts)
    fractions = [(75, 90), (15, 90), (15, 25), (15, 24), (60, 76), (90, 100)]
    for name, (part, whole) in zip(RATES, fractions, strict=True):
        assert_allclose(result.interval(name, level), binomtest(part, whole).proportion_ci(level, "wilson"))
    perfect = metrics.confusion([1] * 7, [1] * 7)
    assert_allclose(perfect.interval("error", level), binomtest(0, 7).proportion_ci(level, "wilson"), atol=1e-12)
    assert np.isnan(perfect.interval("specificity")).all()


@pytest.mark.parametrize("sampling", ["plain", "survey", "mistakes are heavy"])
def test_the_intervals_hold_at_their_level(sampling):
    rng, trials, costs = np.random.default_rng(0), 400, {1: 5}
    truth = metrics.confusion([0, 1] * 3, ANSWERS.repeat(2), sample_weight=SOURCE.ravel())
    exact = np.array([*(getattr(truth, name) for name in RATES), truth.cost(costs, 2)])
    rarity = np.array([[1, 3], [3, 1], [1, 1]]) if sampling == "mistakes are heavy" else np.ones((3, 2))
    held = 0
    for _ in range(trials):
        actual, answers, cell = drawn(rng, 600, SOURCE / rarity)
        weights = None if sampling == "plain" else rarity.ravel()[cell] * rng.lognormal(8, 0.5, 600)
        result = metrics.confusion(actual, answers, sample_weight=weights)
        low, high = np.array([*map(result.interval, RATES), result.cost_interval(costs, 2)]).T
        held += (low <= exact) & (exact <= high)
    assert held.min() >= binom.ppf(0.005, trials, 0.95) and held.mean() < 0.985 * trials


def test_relative_weights_have_no_scale_and_doubtful_ones_are_asked_about():
    actual, answers, _ = drawn(np.random.default_rng(0), 200)
    plain = metrics.confusion(actual, answers).interval("recall")
    for scale in (1e-200, 5000, 1e200):
        result = metrics.confusion(actual, answers, sample_weight=np.full(200, scale), weight_kind="relative")
        assert_allclose(result.interval("recall"), plain)
    with pytest.raises(ValueError, match="weight_kind='counts'"):
        metrics.confusion(actual, answers, sample_weight=np.full(200, 5000)).interval("recall")


@pytest.mark.parametrize("seed", range(10))
def test_the_cheapest_threshold_is_that_of_a_search(seed):
    rng = np.random.default_rng(seed)
    truth, scores, weights = rng.choice(["bad", "good"], 40), rng.random(40).round(1), rng.integers(1, 4, 40)
    table = pd.DataFrame(
        [[rng.integers(2), rng.integers(1, 9)], [rng.integers(1, 9), 0]], ["bad", "good"], ["bad", "good"]
    )
    cuts = np.append(np.inf, np.unique(scores)[::-1])
    answers = [np.where(scores >= cut, "bad", "good") for cut in cuts]
    totals = [sum(w * table.loc[a, b] for a, b, w in zip(said, truth, weights, strict=True)) for said in answers]
    assert (
        metrics.best_threshold(truth, scores, costs=table, pos_label="bad", sample_weight=weights)
        == cuts[np.argmin(totals)]
    )
    assert_allclose(metrics.confusion(truth, answers[3], sample_weight=weights).cost(table), totals[3] / weights.sum())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_printed_threshold_parts_the_scores_as_the_exact_one(dtype):
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.normal(size=100), 1 - rng.random(100) * 1e-6, rng.random(50) * 1e-9]).astype(dtype)
    curve = metrics.threshold_curve(np.arange(250) % 2, scores)
    for exact in curve.threshold.tolist():
        typed = float(threshold_text(exact, curve.threshold))
        assert_array_equal(scores >= typed, scores >= exact)
        for cut in (typed, round(exact, 7)):
            assert curve.at(cut).counts[1].sum() == (scores >= cut).sum()


def test_a_certificates_threshold_is_printed_in_full():
    least = 0.98512355 + 1e-13
    sure = metrics.certify([1] * 100, [1] * 100, [least] * 100, max_error=0.05)
    found = metrics.certify_recall([1] * 100, [least] * 100, min_recall=0.9)
    assert [float(re.search(r"0\.985\d*", repr(one))[0]) for one in (sure, found)] == [least, least]


def test_more_rows_are_called_useless_only_where_the_rows_show_it():
    def advice(errors):
        return repr(metrics.certify(np.arange(60) >= errors, [True] * 60, [0.9] * 60, max_error=0.05))

    hopeless = [errors for errors in range(61) if "too often" in advice(errors)]
    assert hopeless == list(range(7, 61)) and binom.sf(6, 60, 0.05) <= 0.05 and "may help" in advice(4)


@pytest.mark.parametrize("steps", [5, 40, 10**6])
@pytest.mark.parametrize(("rows", "level", "weighted"), [(60, 0.8, False), (800, 0.95, False), (800, 0.9, True)])
def test_the_recall_certificate_holds_with_ties(steps, rows, level, weighted):
    rng, trials, recalls = np.random.default_rng(0), 300, []
    for _ in range(trials):
        # With weights, the low scores are sampled at a third of the rate of the others.
        chance = rng.random(3 * rows if weighted else rows)
        chance = chance[(chance > 0.2) | (rng.random(len(chance)) < 1 / 3)] if weighted else chance
        weights = np.where(chance > 0.2, 0.5, 1.5) if weighted else None
        keywords = {"min_recall": 0.801, "level": level, "sample_weight": weights}
        result = metrics.certify_recall(np.ones(len(chance), int), np.floor(chance * steps), **keywords)
        recalls.append(1 - result.threshold / steps)
    assert (np.array(recalls) < 0.801).sum() <= binom.ppf(0.99, trials, 1 - level)
    assert np.mean(recalls) <= 0.801 + 1 / steps + 0.6 / np.sqrt(rows) + 0.01


@pytest.mark.parametrize("seed", range(10))
def test_the_recall_certificate_is_the_highest_threshold_that_passes(seed):
    rng = np.random.default_rng(seed)
    ill, scores, counts = rng.random(90) < 0.4, rng.random(90).round(seed % 3 + 1), rng.integers(0, 4, 90)
    found = scores[ill].repeat(counts[ill])
    passing = [cut for cut in found if binom.cdf((found < cut).sum(), len(found), 0.2) <= 0.05]
    assert metrics.certify_recall(ill, scores, min_recall=0.8, sample_weight=counts).threshold == max(passing)


def test_certificates_count_what_was_observed():
    few = metrics.certify_recall([1] * 28 + [0] * 500, np.arange(528), min_recall=0.9)
    assert not few.certified and "Cannot certify" in repr(few) and few.rows_needed == 29
    columns = [1] * 30, [1] * 30, [0.9] * 30
    for kind, certified in [("counts", True), ("relative", False)]:
        result = metrics.certify(*columns, max_error=0.05, sample_weight=[5000] * 30, weight_kind=kind)
        assert result.certified == certified


def test_calibration_keeps_ties_together_and_takes_weights_as_repeats():
    rng = np.random.default_rng(0)
    scores, counts = rng.choice([0.1, 0.3, 0.35, 0.9], 300), rng.integers(0, 4, 300)
    truth = rng.random(300) < scores
    table = calibration_table(truth, scores, sample_weight=counts)
    assert_allclose(table, calibration_table(truth.repeat(counts), scores.repeat(counts)))
    assert_allclose(table["predicted"], [0.1, 0.3, 0.35, 0.9])
    assert_allclose(table["observed"][0], np.average(truth[scores == 0.1], weights=counts[scores == 0.1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.interval("f1"), "name must be accuracy"),
        (lambda result: result.interval("error", 95), "level must be between"),
        (lambda result: result.cost({2: 5}), "names the class 2"),
        (lambda result: result.cost({1: -5}), "0 or more"),
        (lambda result: result.cost({1: 5}, referral=-1), "referral must be"),
        (lambda _: metrics.best_threshold([0, 1], [0, 1], beta=2, costs={1: 5}), "not both"),
        (lambda _: metrics.certify_recall([0, 1], [0, 1], min_recall=90), "min_recall must be between"),
        (lambda _: metrics.certify_recall(pd.DataFrame({0: [1], 1: [1]}), [1], min_recall=0.9), "not class shares"),
        (lambda _: calibration_table([0, 1], [0, 2]), "between 0 and 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(metrics.confusion([0, 1], [0, 1]))
