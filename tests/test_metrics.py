"""The metrics against scikit-learn's, against plain loops, and on awkward input."""

import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as peer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from uchoo_nb import metrics
from uchoo_nb.metrics.ranking import descending

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SEEDS = range(20)
LABELS = [np.arange(4), np.array([-7, 3, 10**12, 5]), np.array(["ill", "합격", "a b", ""])]


def agree(ours, theirs):
    assert_allclose(ours, theirs, rtol=1e-12, atol=1e-12, equal_nan=False)


def case(seed):
    """Labels of 2 to 4 classes, answers, weights (none, fractional, or whole with zeros) and scores (tied or not)."""
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(30, 200), LABELS[seed % 3][: rng.integers(2, 5)]
    truth = rng.choice(classes, rows)
    answers = np.where(rng.random(rows) < 0.6, truth, rng.choice(classes, rows))
    weights = [None, rng.random(rows) * 3, rng.integers(0, 4, rows), None][seed % 4]
    scores = (rng.normal(size=rows) + (truth == classes[0])).round(rng.choice([0, 1, 15]))
    return truth, answers, weights, scores


def figures(truth, answers, scores, proba, weights=None):
    """Every figure of the library, in one flat array."""
    matrix = metrics.confusion(truth, answers, pos_label="a", sample_weight=weights)
    curve = metrics.threshold_curve(truth, scores, pos_label="a", sample_weight=weights)
    risk = metrics.risk_coverage(truth, answers, scores, sample_weight=weights)
    rates = [
        "tp",
        "fp",
        "fn",
        "tn",
        "accuracy",
        "error",
        "precision",
        "recall",
        "specificity",
        "f1",
        "mcc",
        "balanced_accuracy",
        "coverage",
    ]
    numbers = [getattr(matrix, name) for name in rates] + [curve.roc_auc, curve.average_precision, curve.best(2)]
    numbers += [risk.aurc, risk.augrc, risk.error_at(0.37)]
    numbers += [loss(truth, proba, sample_weight=weights) for loss in (metrics.brier, metrics.log_loss)]
    tables = [matrix.table, matrix.per_class, matrix.withheld, curve.table, risk.table]
    return np.concatenate([numbers, *(table.to_numpy().ravel() for table in tables)])


def soft_case(seed):
    rng = np.random.default_rng(seed)
    proba = pd.DataFrame(rng.dirichlet([1, 1, 1], 60), columns=["a", "b", "c"])
    return rng, rng.choice(np.array(["a", "b", "c", None]), 60), rng.random(60).round(1), proba


@pytest.mark.parametrize("seed", SEEDS)
def test_confusion_agrees_with_scikit_learn(seed):
    truth, answers, weights, _ = case(seed)
    ours = metrics.confusion(truth, answers, sample_weight=weights)
    agree(ours.table.T, peer.confusion_matrix(truth, answers, sample_weight=weights))
    agree(ours.error, peer.zero_one_loss(truth, answers, sample_weight=weights))
    agree(ours.mcc, peer.matthews_corrcoef(truth, answers, sample_weight=weights))
    agree(ours.balanced_accuracy, peer.balanced_accuracy_score(truth, answers, sample_weight=weights))
    agree(*(f(truth, answers, sample_weight=weights) for f in (metrics.accuracy, peer.accuracy_score)))
    assert (ours.table.index.name, ours.table.columns.name) == ("predicted", "actual")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("average", ["binary", "macro", "micro", "weighted", None])
def test_scores_agree_with_scikit_learn(seed, average):
    truth, answers, weights, _ = case(seed)
    options = {"average": average, "sample_weight": weights, "zero_division": seed % 2}
    if average == "binary":
        first, second = np.unique(truth)[:2]
        truth, answers = (np.where(column == first, first, second) for column in (truth, answers))
        options["pos_label"] = first
    elif seed % 5 == 0:
        answers = np.where(answers == truth[0], max(truth), answers)  # perhaps a class that is never answered
        options["labels"] = np.unique(truth)[:0:-1]
    theirs = peer.precision_recall_fscore_support(truth, answers, beta=2.5, **options)
    agree(metrics.precision(truth, answers, **options), theirs[0])
    agree(metrics.recall(truth, answers, **options), theirs[1])
    agree(metrics.fbeta(truth, answers, beta=2.5, **options), theirs[2])
    agree(metrics.f1(truth, answers, **options), peer.f1_score(truth, answers, **options))


@pytest.mark.parametrize("seed", SEEDS)
def test_curves_agree_with_scikit_learn(seed):
    truth, _, weights, scores = case(seed)
    curve = metrics.threshold_curve(truth, scores, pos_label=truth[0], sample_weight=weights)
    marked = truth == truth[0]
    agree(curve.roc_auc, peer.roc_auc_score(marked, scores, sample_weight=weights))
    agree(curve.average_precision, peer.average_precision_score(marked, scores, sample_weight=weights))
    fpr, recall, thresholds = peer.roc_curve(marked, scores, sample_weight=weights, drop_intermediate=False)
    agree(curve.table[["threshold", "fpr", "recall"]].T, [thresholds[1:], fpr[1:], recall[1:]])
    cells = ["tp", "fp", "fn", "tn", "precision", "recall", "f1"]
    direct = [metrics.confusion(marked, scores >= cut, sample_weight=weights) for cut in curve.threshold]
    expected = [[getattr(result, name) for name in cells] for result in direct]
    agree(curve.table[cells], expected)
    agree([[getattr(curve.at(cut), name) for name in cells] for cut in curve.threshold], expected)
    for beta in (0, 0.5, 1, 3, np.inf):
        values = np.array([result.fbeta(beta) for result in direct])
        assert curve.best(beta) == curve.threshold[values.round(12).argmax()]


@pytest.mark.parametrize("seed", SEEDS)
def test_losses_agree_with_scikit_learn(seed):
    truth, _, weights, _ = case(seed)
    classes = np.unique(truth)
    proba = np.random.default_rng(seed).dirichlet(np.ones(len(classes)), len(truth))
    proba[0] = np.eye(len(classes))[0]
    decided = pd.DataFrame(proba, columns=[f"p({label})" for label in classes]).assign(confidence=0.5)
    forms = [
        (proba, None),
        (proba[:, ::-1], classes[::-1]),
        (pd.DataFrame(proba, columns=classes), None),
        (decided, None),
    ]
    for form, labels in forms:
        ours = [loss(truth, form, labels=labels, sample_weight=weights) for loss in (metrics.log_loss, metrics.brier)]
        agree(ours[0], peer.log_loss(truth, proba, sample_weight=weights))
        certain = pd.get_dummies(truth).to_numpy(float)
        agree(ours[1], proba.shape[1] * peer.mean_squared_error(certain, proba, sample_weight=weights))


@pytest.mark.parametrize("seed", SEEDS)
def test_risk_coverage_follows_its_definition(seed):
    truth, answers, _, scores = case(seed)
    wrong = pd.Series(truth != answers).groupby(scores).transform("mean").to_numpy()[np.argsort(-scores)]
    k = np.arange(1, len(wrong) + 1)
    rates = wrong.cumsum() / k
    curve = metrics.risk_coverage(truth, answers, scores)
    agree([curve.aurc, curve.augrc], [rates.mean(), (rates * k / len(k)).mean()])
    agree([curve.error_at(count / len(k)) for count in k], rates)
    agree(curve.table["error"], [(truth != answers)[scores >= cut].mean() for cut in curve.threshold])


def test_fractional_weights_interpolate_the_areas():
    truth, answers, confidence = [1, 1, 1, 1], [1, 0, 1, 1], [4, 3, 2, 1]
    areas = [
        metrics.risk_coverage(truth, answers, confidence, sample_weight=[1, w, 1, 1]).aurc for w in (0, 0.5, 1, 1.5, 2)
    ]
    assert (np.diff(areas) > 0).all()
    agree(metrics.risk_coverage(truth, answers, confidence, sample_weight=[0.25] * 4).aurc, areas[2])


@pytest.mark.parametrize("seed", SEEDS)
def test_whole_weights_equal_repeats(seed):
    rng, answers, scores, proba = soft_case(seed)
    truth, weights = rng.choice(["a", "b", "c"], 60), rng.integers(0, 4, 60)
    rows = rng.permutation(np.repeat(np.arange(60), weights))
    agree(
        figures(truth, answers, scores, proba, weights),
        figures(truth[rows], answers[rows], scores[rows], proba.iloc[rows]),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_shares_equal_expanded_rows(seed):
    rng, answers, scores, proba = soft_case(seed)
    votes = pd.DataFrame(rng.multinomial(4, [0.2, 0.3, 0.5], 60), columns=["c", "a", "b"])
    weights, rows = rng.random(60), np.repeat(np.arange(60), 3)
    pieces = (votes.to_numpy() / 4 * weights[:, None]).ravel()
    expanded = figures(np.tile(votes.columns, 60), answers[rows], scores[rows], proba.iloc[rows], pieces)
    agree(figures(votes, answers, scores, proba, weights), expanded)


def test_long_columns_with_a_late_class():
    truth = np.zeros(100_000, np.uint8)
    truth[-1] = 200
    assert metrics.confusion(truth, truth[::-1]).table.to_dict() == {0: {0: 99_998, 200: 1}, 200: {0: 1, 200: 0}}


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda x, t=kind: pd.Series(x, index=[9, 7, 5, 3]).astype(t) for kind in ("Int64", "boolean", "category")),
        *(lambda x, t=kind: np.array(x, t) for kind in (bool, np.int8, np.uint64, ">i4", np.float32, object)),
        lambda x: pd.Series(x, dtype="int64[pyarrow]"),
        lambda x: pd.DataFrame({"y": x}),
        lambda x: np.array(x)[:, None],
        pl.Series,
        tuple,
    ],
)
def test_containers_change_nothing(convert):
    truth, answers = [1, 1, 0, 0], [1, 0, 0, 0]
    for pair in [(convert(truth), answers), (truth, convert(answers)), (convert(truth), convert(answers))]:
        result = metrics.confusion(*pair, sample_weight=pd.Series([1, 2, 3, 4], dtype="Int64"))
        assert (result.tp, result.fp, result.fn, result.tn) == (1, 0, 2, 7)
        assert metrics.risk_coverage(*pair, [4, 3, 2, 1]).error_at(0.5) == 0.5
        assert metrics.roc_auc(*pair) == 0.75


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
def test_every_gap_is_a_withheld_answer(gap, dtype):
    answers = ["ill", gap, gap, "well"]
    answers = pd.Series(answers, dtype=dtype) if dtype else answers
    result = metrics.confusion(["ill", "ill", "well", "well"], answers, pos_label="ill")
    assert (result.accuracy, result.precision, result.coverage) == (1, 1, 0.5)
    assert (result.recall, result.specificity, result.balanced_accuracy, result.fn) == (0.5, 0.5, 0.5, 0)
    assert result.withheld.tolist() == [1, 1] and "withheld" in repr(result) and "coverage 0.5" in repr(result)


def test_a_weightless_row_adds_no_threshold():
    curve = metrics.threshold_curve([1, 1, 0], [0.9, 0.6, 0.3], sample_weight=[0, 1, 1])
    assert curve.table["threshold"].tolist() == [0.6, 0.3] and curve.average_precision == 1


def test_the_positive_class_may_sort_first():
    curve = metrics.threshold_curve(["ill", "well"], [0.9, 0.1], pos_label="ill")
    assert curve.roc_auc == curve.average_precision == 1
    assert curve.at(0.5).table.to_dict() == {"ill": {"ill": 1, "well": 0}, "well": {"ill": 0, "well": 1}}


CALLS = {
    "confusion": metrics.confusion,
    "accuracy": metrics.accuracy,
    "precision": metrics.precision,
    "recall": metrics.recall,
    "f1": metrics.f1,
    "fbeta": lambda *columns, **options: metrics.fbeta(*columns, beta=2, **options),
    "threshold_curve": metrics.threshold_curve,
    "roc_auc": metrics.roc_auc,
    "average_precision": metrics.average_precision,
    "best_threshold": metrics.best_threshold,
    "brier": metrics.brier,
    "log_loss": metrics.log_loss,
    "risk_coverage": lambda truth, answers, **options: metrics.risk_coverage(truth, answers, answers, **options),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    ("truth", "weights", "message"),
    [
        ([1, 0], [2, -1], "sample_weight is negative in row 1"),
        ([1, 0], [np.inf, 1], "sample_weight is infinite in row 0"),
        ([1, 0], [1, None], "sample_weight is missing"),
        ([1, 0], ["a", "b"], "must hold numbers"),
        ([1, 0], [0, 0], "0 in every row"),
        ([1, 0], [1], "y_true has 2 rows, but sample_weight has 1"),
        ([1, 0, 1], None, "y_true has 3 rows, but .* has 2"),
        ([1, None], None, "y_true is missing in row 1"),
        ([1, "1"], None, "mixed types"),
        ([{"a": 1}, {"b": 1}], None, "frame with a column per class"),
        (np.eye(2), None, "one value for each row"),
        (pd.DataFrame([[1, 0], [0, 0]]), None, "sum to 0 in row 1"),
        (pd.DataFrame([[2, -1], [0, 1]]), None, "negative in row 0"),
    ],
)
def test_every_metric_refuses_bad_input(call, truth, weights, message):
    with pytest.raises(ValueError, match=message):
        call(truth, [1, 0], sample_weight=weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.accuracy([1, 0], ["1", "0"]), "mixed types"),
        (lambda: metrics.risk_coverage([1, 0], ["1", "0"], [1, 1]), "mixed types"),
        (lambda: metrics.f1([1, 1], [1, 1], pos_label="1"), "mixed types"),
        (lambda: metrics.brier([1, 0], pd.DataFrame({"0": [1, 1], "1": [0, 0]})), "mixed types"),
        (lambda: metrics.f1([1, 2], [1, 2]), "the classes are 1, 2"),
        (lambda: metrics.f1([0, 1, 2], [0, 1, 2]), "the classes are 0, 1, 2"),
        (lambda: metrics.roc_auc(["a", "b"], [1, 2]), "the classes are 'a', 'b'"),
        (lambda: metrics.roc_auc(["a", "b"], [1, 2], pos_label="c"), "not among the classes 'a', 'b'"),
        (lambda: metrics.risk_coverage([1, 0], [1, 0], [1, np.nan]), "confidence is missing .* row 1"),
        (lambda: metrics.fbeta([1], [1], beta=-1), "beta"),
        (lambda: metrics.f1([1], [1], average="samples"), "average must be"),
        (lambda: metrics.confusion([1], [1], labels=[1, 1]), "twice"),
        (lambda: metrics.confusion([1], [1], labels=[2]), "none of the classes"),
        (lambda: metrics.confusion(range(20_000), range(20_000)), "at most 10,000"),
        (lambda: metrics.brier(["a", "b"], np.full((2, 4), 0.25)), "a label for each column"),
        (lambda: metrics.brier(["a", "b"], np.eye(2), labels=["x", "y"]), "has columns for 'x', 'y'"),
        (lambda: metrics.log_loss([0, 1], [0.5, 1.5]), "between 0 and 1"),
        (lambda: metrics.risk_coverage([1], [1], [1]).error_at(80), "between 0 and 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(("column", "weights"), [([], None), (np.array([], int), [])])
def test_no_rows_give_nan_without_a_warning(call, column, weights):
    with warnings.catch_warnings(action="error"):
        result = call(column, column, sample_weight=weights)
        if isinstance(result, float):
            assert np.isnan(result)
        else:
            assert "nan" in repr(result) and not result.table.to_numpy().any()


def test_inputs_are_left_alone_and_results_pickle():
    truth, scores, weights = np.array([1, 0, 1]), np.array([0.2, 0.1, 0.9]), np.array([1.0, 2, 3])
    for column in (truth, scores, weights):
        column.flags.writeable = False
    results = [metrics.confusion(truth, truth, sample_weight=weights)]
    results += [
        metrics.threshold_curve(truth, scores, sample_weight=weights),
        metrics.risk_coverage(truth, truth, scores),
    ]
    assert all(pickle.loads(pickle.dumps(result)).table.equals(result.table) for result in results)


@pytest.mark.parametrize(
    ("function", "method", "name", "factor"),
    [
        (metrics.f1, "predict", "f1", 1),
        (metrics.roc_auc, "predict_proba", "roc_auc", 1),
        (metrics.log_loss, "predict_proba", "neg_log_loss", -1),
        (metrics.brier, "predict_proba", "neg_brier_score", -2),
    ],
)
def test_make_scorer(function, method, name, factor):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = (X[:, 0] + rng.normal(size=100) > 0).astype(int)
    scorer = peer.make_scorer(function, response_method=method)
    ours, theirs = (cross_val_score(LogisticRegression(), X, y, scoring=scoring, cv=3) for scoring in (scorer, name))
    agree(ours, factor * theirs)


def test_the_metrics_load_no_compiler():
    script = "import sys, uchoo_nb.metrics as m; m.f1([1], [1]); m.roc_auc([1], [1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"numba", "sklearn", "matplotlib"}.isdisjoint(loaded)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_the_weights_changes_no_rate(scale):
    truth, answers, weights, scores = case(9)
    calls = [
        lambda w: metrics.roc_auc(truth, scores, pos_label=1, sample_weight=w),
        lambda w: metrics.average_precision(truth, scores, pos_label=1, sample_weight=w),
        lambda w: metrics.f1(truth, answers, average="weighted", sample_weight=w),
        lambda w: metrics.confusion(truth, answers, sample_weight=w).mcc,
    ]
    agree([call(weights * scale) for call in calls], [call(weights) for call in calls])


def test_a_masked_answer_is_withheld():
    result = metrics.confusion([0, 1, 1], np.ma.array([0, 1, 0], mask=[0, 0, 1]))
    assert (result.accuracy, result.recall) == (1, 0.5)


def test_a_weightless_row_needs_no_shares():
    shares = pd.DataFrame({"a": [1, 0, 0], "b": [0, 1, 0]})
    assert metrics.accuracy(shares, ["a", "a", "b"], sample_weight=[3, 1, 0]) == 0.75
    with pytest.raises(ValueError, match="sum to 0 in row 2"):
        metrics.accuracy(shares, ["a", "a", "b"], sample_weight=[0, 1, 1])


@pytest.mark.parametrize("scale", [1, -1, 1e-320, 1e300])
def test_the_fast_sort_is_exact(scale):
    rng = np.random.default_rng(0)
    near = 1 + rng.integers(0, 3000, 5000) * 2.0**-52
    scores = rng.permutation(np.concatenate([near, -near, rng.normal(size=5000), np.zeros(9), -np.zeros(9)])) * scale
    order, ranked = descending(scores)
    assert_array_equal(ranked, np.sort(scores)[::-1])
    assert_array_equal(scores[order], ranked)
    assert_array_equal(np.sort(order), np.arange(len(scores)))
