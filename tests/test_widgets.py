"""The widgets' tables against the library, and their traits. What a browser makes of them is in tests/browser."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from traitlets import TraitError, link

from uchoo_nb import ANY, Events, UChooClassifier, about, cross_decide, load_dataset, sweep_leaf_filter
from uchoo_nb.metrics import confusion, threshold_curve
from uchoo_nb.widgets import AccuracyParadox, EventEditor, FilterExplorer, ThresholdExplorer, TreeExplorer

SCORES = {
    "probabilities": lambda rng, y: rng.beta(2 + 2 * y, 3),
    "ties": lambda rng, y: rng.binomial(6, 0.3 + 0.3 * y) / 6,
    "logits": lambda rng, y: rng.normal(3 * y - 2, 4),
    "crowded near 0": lambda rng, y: 10 ** rng.uniform(-9, y - 3.0),
    "timestamps": lambda rng, y: 1.7e9 + rng.uniform(0, 1 + y),
    "constant": lambda rng, y: np.full(len(y), 7.0),
}


def numbers(column):
    return np.array(column, float)


@pytest.mark.parametrize("kind", SCORES)
def test_each_stop_is_exact_for_the_threshold_in_its_caption(kind):
    rng = np.random.default_rng(0)
    y, weights = rng.random(600) < 0.3, rng.choice([0, 0.5, 1, 3], 600)
    scores = SCORES[kind](rng, y)
    tables = ThresholdExplorer(y, scores, sample_weight=weights, beta=3)._tables
    for shown in (tables["threshold"], map(float, tables["caption"])):
        results = [confusion(y, scores >= threshold, sample_weight=weights) for threshold in shown]
        for name in ("tp", "fp", "fn", "tn", "accuracy", "precision", "recall"):
            assert_allclose(numbers(tables[name]), [getattr(result, name) for result in results], rtol=1e-6)
    curve = threshold_curve(y, scores, sample_weight=weights)
    for choice in tables["betas"]:
        assert_allclose(numbers(choice["score"]), [result.fbeta(choice["beta"]) for result in results], rtol=1e-6)
        assert tables["threshold"][choice["best"]] == curve.best(choice["beta"])
    assert_allclose([sum(one["histogram"]) for one in tables["classes"]], [weights @ y, weights @ ~y], rtol=1e-3)


def test_the_tables_do_not_grow_with_the_scores():
    rng = np.random.default_rng(0)
    assert len(ThresholdExplorer(rng.random(200_000) < 0.1, rng.random(200_000)).to_html()) < 120_000


def test_any_value_from_python_becomes_a_stop_and_traits_link():
    first, second = (ThresholdExplorer([0, 1, 1], [0.1, 0.4, score]) for score in (0.8, 0.9))
    link((first, "threshold"), (second, "threshold"))
    for value in (0.123456, -3, 12):
        first.threshold = value
        assert value in first._tables["threshold"] and value in second._tables["threshold"]
    assert second.confusion.tp == 0
    assert 0.0123 in AccuracyParadox(prevalence=0.0123)._tables["prevalence"]


def test_refusals():
    model = UChooClassifier().fit(iris := load_dataset("iris"))
    for make, error, words in [
        (lambda: ThresholdExplorer(["a", "b"], [0, 1]), ValueError, "pos_label"),
        (lambda: ThresholdExplorer([], []), ValueError, "nothing to explore"),
        (lambda: ThresholdExplorer([0, 1], [0, 1], threshold=np.nan), TraitError, "finite"),
        (lambda: AccuracyParadox(prevalence=1.5), TraitError, "greater than 1"),
        (lambda: TreeExplorer(UChooClassifier()), NotFittedError, "fit"),
        (lambda: TreeExplorer(model, selected=999), TraitError, "nodes run from 0"),
        (lambda: TreeExplorer(model, event={"petal": 1}), ValueError, "no attribute 'petal'"),
        (lambda: FilterExplorer(model, iris[:0]), ValueError, "nothing to explore"),
        (lambda: FilterExplorer.from_decisions(model, model.decide(iris, leaf_filter=1), iris), ValueError, "withheld"),
        (lambda: FilterExplorer.from_decisions(model, cross_decide(model, iris), iris[:9]), ValueError, "only 9"),
        (lambda: EventEditor(Events.concat([iris] * 14)), ValueError, "2,000 events"),
    ]:
        with pytest.raises(error, match=words):
            make()


def uncertain_events(seed, size=300):
    rng = np.random.default_rng(seed)
    x, colour = rng.normal(size=size), rng.choice(["red", "green", "blue", None], size)
    votes = rng.binomial(3, 1 / (1 + np.exp(-2 * x - (colour == "red"))))
    columns = {"x": np.where(rng.random(size) < 0.1, np.nan, x), "colour": colour, "w": rng.choice([0, 0.5, 2], size)}
    return Events.from_frame(pd.DataFrame(columns | {"y": [{"A": n, "B": 3 - n} for n in votes]}), "y", weight="w")


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.paper])
def test_the_filter_table_equals_decide(learner):
    model, test = learner().fit(uncertain_events(0)), uncertain_events(1)
    exact = float(model.leaves()["leaf_share"].max())
    tables = FilterExplorer(model, test, leaf_filter=exact)._tables
    for i, leaf_filter in enumerate(tables["leaf_filter"]):
        j = 7 * i % len(tables["min_confidence"]) * (i % 2)
        least = tables["min_confidence"][j]
        answers = model.decide(test, leaf_filter=leaf_filter, min_confidence=least)["prediction"]
        result, leaves = confusion(test.class_shares, answers, sample_weight=test.weights), model.leaves(leaf_filter)
        shown = numbers([tables["coverage"][i][j], tables["error"][i][j]])
        assert_allclose(shown, [result.coverage, result.error], rtol=1e-5)
        assert tables["leaves"][i][j] == (leaves["kept"] & (leaves["confidence"] >= least - 1e-9)).sum()
    assert tables["leaves"][tables["leaf_filter"].index(exact)][0] >= 1


def test_cross_validated_curves_equal_the_sweep():
    model = UChooClassifier.paper().fit(titanic := load_dataset("titanic"))
    widget = FilterExplorer.from_decisions(model, cross_decide(model, titanic, holdout="instances"), titanic)
    for row in sweep_leaf_filter(model, titanic, holdout="instances", step=0.05).itertuples():
        widget.leaf_filter = row.leaf_filter
        i = widget._tables["leaf_filter"].index(row.leaf_filter)
        assert_allclose([widget._tables[name][i][0] for name in ("coverage", "error")], [row.coverage, row.error], 1e-5)


def test_arrays_and_unlabelled_rows():
    X, y = np.arange(40.0)[:, None], np.arange(40) // 20
    model = UChooClassifier.c45().fit(X, y)
    assert FilterExplorer(model, X, 1 - y)._tables["error"][0][0] == 1
    assert FilterExplorer.from_decisions(model, cross_decide(model, X, y), list(y))._tables["error"][0][0] < 0.1
    unlabelled = FilterExplorer(model, X)._tables
    assert unlabelled["error"][0][0] is None and unlabelled["coverage"][0][0] == 1 and "no class" in unlabelled["note"]
    assert TreeExplorer(model, event={"x0": 30})._trace["masses"] == {"0": 1, "2": 1}


def test_a_tree_too_large_to_draw_still_counts_every_leaf():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = UChooClassifier.paper().fit(X, y)
    tables = FilterExplorer(model, X, y)._tables
    assert tables["leaves"][0][0] == model.n_leaves_ > len(tables["passes"]) and "too large" in tables["note"]
    assert len(TreeExplorer(model, event={}).to_html()) < 1_500_000


def test_an_event_and_its_form_follow_each_other():
    frame = pd.DataFrame({"code": ["007", "7"] * 4, "y": ["A", "B"] * 4})
    widget = TreeExplorer(UChooClassifier.c45().fit(Events.from_frame(frame, "y")), event=frame.iloc[0])
    assert widget._typed == {"code": "007"} and widget._trace["proba"] == [(0, 1)]
    widget._typed = {"code": "{007: 1, 7: 3}"}
    assert widget.event == {"code": {"007": 1, "7": 3}} and widget._trace["proba"] == [(0, 0.25), (1, 0.75)]
    widget._typed = {"code": "{007"}
    assert "not closed" in widget._trace["problem"] and widget._typed == {"code": "{007"}
    widget.event = None
    assert widget._typed is None and widget._trace == {}


def edited(editor, row, column, text):
    rows = [list(one) for one in editor._rows]
    rows[row][column] = text
    editor._rows = rows


def awkward_events():
    columns = {
        "weight": [about(70, 3), 2.5, None, ANY],
        "code": ["007", "?", "{x}", " a "],
        "flag": [True, False, {True: 1, False: 2}, None],
        "level": pd.Categorical([1, 2, 2, 1], categories=[3, 2, 1]),
        "day": pd.to_datetime(["2020-01-02", "2020-03-04", None, "2021-01-01"]),
        "patient": ["p", "p", "q", "r"],
        "y": [0, 1, {0: 0.123, 1: 0.877}, 1],
        "w": [5, 0.5, 4, 3],
    }
    return Events.from_frame(pd.DataFrame(columns), "y", weight="w", groups="patient")


@pytest.mark.parametrize("source", ["weather", "expert-weather", "titanic", "awkward", "leaves"])
def test_an_edit_changes_only_its_own_cell(source):
    if source == "leaves":
        events = UChooClassifier.c45().fit(load_dataset("weather")).to_events()
    else:
        events = awkward_events() if source == "awkward" else load_dataset(source)
    editor = EventEditor(events, learner := UChooClassifier.paper())
    edited(editor, 1, -1, "7")
    expected = events.with_weights(np.where(np.arange(len(events)) == 1, 7, events.weights))
    assert not editor._result["problem"] and editor.events == expected
    assert editor.model.to_text() == UChooClassifier.paper().fit(expected).to_text()
    assert not hasattr(learner, "fitted_")


@pytest.mark.parametrize(
    ("column", "text"), [(1, "warm"), (1, "{60.."), (3, ""), (3, "{yes: -1}"), (4, "-2"), (4, "lots"), (4, "")]
)
def test_an_invalid_edit_is_marked_and_kept(column, text):
    editor = EventEditor(events := load_dataset("expert-weather"))
    before = editor._rows[1][column]
    edited(editor, 1, column, text)
    edited(editor, 0, 4, "12")
    editor.model = UChooClassifier.paper()
    assert editor._result["faults"] == [(1, column)] and editor._rows[1][column] == text and editor.events == events
    edited(editor, 1, column, before)
    assert not editor._result["problem"] and editor.events.weights.tolist() == [12, 1, 1]


def test_an_editor_keeps_its_last_good_events():
    editor = EventEditor(events := load_dataset("weather"))
    editor._rows = []
    assert editor._result["problem"] and editor.events == events
    with pytest.raises(ValueError, match="zero"):
        editor.events = events.with_weights(0)
    assert editor.events == events


def test_the_static_form_holds_the_present_state():
    widget = ThresholdExplorer(["</script>", "b"], [1, 0], pos_label="</script>", threshold=0.25)
    forms, _ = widget._repr_mimebundle_()
    state = json.loads(re.search(r'application/json">(.*?)</script>', forms["text/html"])[1])
    assert state["threshold"] == 0.25 and state["_tables"]["classes"][0]["name"] == "</script>"
    assert "application/vnd.jupyter.widget-view+json" in forms
