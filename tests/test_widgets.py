"""The widgets' tables against the library, and their traits. What a browser makes of them is in tests/browser."""

import json
import re
import warnings
from unittest.mock import Mock
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from traitlets import TraitError, link

from uchoo_nb import ANY, Events, UChooClassifier, about, between, cross_decide, load_dataset, sweep_leaf_filter
from uchoo_nb.data.encoding import training_set
from uchoo_nb.metrics import confusion, threshold_curve
from uchoo_nb.widgets import AccuracyParadox, EventEditor, FilterExplorer, ThresholdExplorer, TreeExplorer

SCORES = {
    "probabilities": lambda rng, y: rng.beta(2 + 2 * y, 3),
    "ties": lambda rng, y: rng.binomial(6, 0.3 + 0.3 * y) / 6,
    "logits": lambda rng, y: rng.normal(3 * y - 2, 4),
    "crowded near 0": lambda rng, y: 10 ** rng.uniform(-9, y - 3.0),
    "timestamps": lambda rng, y: 1.7e9 + rng.uniform(0, 1 + y),
    "single precision": lambda rng, y: (rng.binomial(6, 0.3 + 0.3 * y) / 10 + 0.1).astype(np.float32),
    "constant": lambda rng, y: np.full(len(y), 7.0),
}


def numbers(column):
    return np.array(column, float)


def choose(widget, passing=False, **chosen):
    """Sends what the browser sends."""
    widget._handle_custom_msg({"chosen": chosen, "receipt": uuid4().hex, "passing": passing}, [])


@pytest.mark.parametrize("kind", SCORES)
def test_each_stop_is_exact(kind):
    rng = np.random.default_rng(0)
    y, weights = rng.random(600) < 0.3, rng.choice([0, 0.5, 1, 3], 600)
    scores, costs = SCORES[kind](rng, y), {True: 3}
    tables = ThresholdExplorer(y, scores, sample_weight=weights, beta=3, costs=costs)._tables
    results = [confusion(y, scores >= threshold, sample_weight=weights) for threshold in tables["threshold"]]
    for name in ("tp", "fp", "fn", "tn", "accuracy", "precision", "recall"):
        assert_allclose(numbers(tables[name]), [getattr(result, name) for result in results], rtol=1e-6)
    curve = threshold_curve(y, scores, sample_weight=weights)
    for choice in tables["betas"]:
        assert_allclose(numbers(choice["score"]), [result.fbeta(choice["beta"]) for result in results], rtol=1e-6)
        assert np.array_equal(results[choice["best"]].table, curve.at(curve.best(choice["beta"])).table)
    assert_allclose(tables["costs"]["mean"], [result.cost(costs) for result in results], rtol=1e-6)
    assert tables["costs"]["mean"][tables["costs"]["best"]] == min(tables["costs"]["mean"])
    assert_allclose([sum(one["histogram"]) for one in tables["classes"]], [weights @ y, weights @ ~y], rtol=1e-3)


def test_with_costs_the_threshold_starts_where_the_model_decides():
    samples, costs = load_dataset("breast-cancer"), {"malignant": 5}
    decisions = UChooClassifier(costs=costs).fit(samples[::2]).decide(test := samples[1::2])
    widget = ThresholdExplorer(test.labels, decisions["p(malignant)"], pos_label="malignant", costs=costs)
    assert np.array_equal(widget.confusion.table, confusion(test.labels, decisions["prediction"]).table)
    tables = ThresholdExplorer([1, 0, 0], [0.2, 0.3, 1], costs={0: 9})._tables
    assert tables["threshold"][tables["costs"]["best"]] > 1  # it is cheapest to call nobody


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
    otherwise = model.decide(iris, leaf_filter=1, pos_label=iris.classes[0], threshold=0)
    for make, error, words in [
        (lambda: ThresholdExplorer(["a", "b"], [0, 1]), ValueError, "pos_label"),
        (lambda: ThresholdExplorer([], []), ValueError, "nothing to explore"),
        (lambda: ThresholdExplorer([0, 1], [0, 1], costs={2: 5}), ValueError, "costs names the class 2"),
        (lambda: ThresholdExplorer([0, 1], [0, 1], treshold=0.2), TypeError, "no option 'treshold'"),
        (lambda: ThresholdExplorer([0, 1], [0, 1], threshold=np.nan), TraitError, "finite"),
        (lambda: AccuracyParadox(prevalence=1.5), TraitError, "greater than 1"),
        (lambda: TreeExplorer(UChooClassifier()), NotFittedError, "fit"),
        (lambda: TreeExplorer(model, selected=999), TraitError, "nodes run from 0"),
        (lambda: TreeExplorer(model, event={"petal": 1}), ValueError, "no attribute 'petal'"),
        (lambda: FilterExplorer(model, iris[:0]), ValueError, "nothing to explore"),
        (lambda: FilterExplorer.from_decisions(model, otherwise, iris), ValueError, "same options and costs"),
        (lambda: FilterExplorer.from_decisions(model, cross_decide(model, iris), iris[:9]), ValueError, "only 9"),
        (lambda: EventEditor(iris.to_frame()), TypeError, "not a DataFrame.*from_frame"),
        (lambda: EventEditor(Events.from_frame(iris.to_frame())), ValueError, "need a class"),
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


@pytest.mark.parametrize(
    "learner",
    [
        UChooClassifier(),
        UChooClassifier.paper().with_options(pos_label="A", threshold=0.3, min_confidence=0.6),
        UChooClassifier.c45(costs={"A": 3}).with_options(referral_cost=0.5, leaf_filter=0.05),
    ],
)
def test_the_filter_table_equals_decide(learner):
    model, test = learner.fit(uncertain_events(0)), uncertain_events(1)
    widget, options = FilterExplorer(model, test), model.fitted_.options
    assert (widget.leaf_filter, widget.min_confidence) == (options.leaf_filter, options.min_confidence)
    widget.leaf_filter = exact = float(model.leaves()["leaf_share"].max())
    tables = widget._tables
    assert exact in tables["leaf_filter"] and tables["allLeaves"] == model.n_leaves_
    for i, leaf_filter in enumerate(tables["leaf_filter"]):
        j = 7 * i % len(tables["min_confidence"]) * (i % 2)
        limits = {"leaf_filter": leaf_filter, "min_confidence": tables["min_confidence"][j]}
        result = confusion(test.class_shares, model.decide(test, **limits)["prediction"], sample_weight=test.weights)
        shown = numbers([tables["coverage"][i][j], tables["error"][i][j]])
        assert_allclose(shown, [result.coverage, result.error], rtol=1e-5)
        assert tables["leaves"][i][j] == model.leaves(**limits)["kept"].sum()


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
    assert TreeExplorer(model, event={"x0": 30}).selected == 2


def test_a_tree_too_large_to_draw_still_counts_every_leaf():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = UChooClassifier.paper().fit(X, y)
    tables = FilterExplorer(model, X, y)._tables
    assert (
        tables["leaves"][0][0] == model.n_leaves_ > len(tables["passes"]) and "too large" in tables["picture"]["note"]
    )
    assert len(TreeExplorer(model, case=False).to_html()) < 1_000_000 and TreeExplorer(model, event={}).selected


def test_an_event_and_its_form_follow_each_other():
    frame = pd.DataFrame({"code": ["007", "7"] * 4, "y": ["A", "B"] * 4})
    widget = TreeExplorer(UChooClassifier.c45().fit(Events.from_frame(frame, "y")), event=frame.iloc[0])
    assert widget._typed == {"code": "007"} and widget._cells[0]["cell"] == [[0, 1]] and widget.selected == 1
    choose(widget, _typed={"code": "007: 1, 7: 3"})
    assert widget.event == {"code": {"007": 1, "7": 3}} and widget._cells[0]["cell"] == [[0, 0.25], [1, 0.75]]
    assert widget._typed == {"code": "007: 1, 7: 3"} and widget.selected == 2
    choose(widget, _typed={"code": "{007"})
    assert "not closed" in widget._cells[0]["problem"] and widget._typed == {"code": "{007"}
    choose(widget, _typed=None)
    assert widget.event is None and widget._typed is None and not widget._cells


def edited(editor, row, column, text):
    rows = [list(one) for one in editor._rows]
    rows[row][column] = text
    choose(editor, _rows=rows)


def marked(editor):
    return [(fault["row"], fault["column"]) for fault in editor._faults]


def awkward_events():
    columns = {
        "weight": [about(70, 3), 2.5, None, ANY],
        "code": ["007", "?", "{x}", " a "],
        "flag": [True, False, {True: 1, False: 2}, None],
        "level": pd.Categorical([1, 2, 2, 1], categories=[3, 2, 1]),
        "grade": pd.Categorical(["b", "c", "a", "b"], categories=["c", "b", "a"], ordered=True),
        "day": pd.to_datetime(["2020-01-02", "2020-03-04", None, "2021-01-01"]),
        "patient": ["p", "p", "q", "r"],
        "y": [0, 1, {0: 0.123, 1: 0.877}, 1],
        "w": [5, 0.5, 4, 3],
    }
    return Events.from_frame(pd.DataFrame(columns), "y", weight="w", groups="patient")


@pytest.mark.parametrize("source", ["weather", "expert-weather", "titanic", "awkward", "leaves", "left out"])
def test_an_edit_changes_only_its_own_cell(source):
    if source == "leaves":
        events = UChooClassifier.c45().fit(load_dataset("weather")).to_events()
    elif source == "left out":
        rule = Events.from_frame(pd.DataFrame({"outlook": ["sunny"], "play": ["yes"]}), "play")
        events = Events.concat([load_dataset("weather"), rule])
    else:
        events = awkward_events() if source == "awkward" else load_dataset(source)
    editor = EventEditor(events, learner := UChooClassifier.paper())
    edited(editor, 1, -1, "7")
    expected = events.with_weights(np.where(np.arange(len(events)) == 1, 7, events.weights))
    assert not editor._faults and editor.events == expected
    assert editor.model.to_text() == UChooClassifier.paper().fit(expected).to_text()
    assert not hasattr(learner, "fitted_") and training_set(editor.events).unasked == training_set(events).unasked


@pytest.mark.parametrize(
    ("column", "text", "meant"),
    [
        ("windy", "true", True),
        ("outlook", "Overcast", "overcast"),
        ("outlook", "any", ANY),
        ("outlook", "Rainy: 1, sunny: 3", {"rainy": 0.25, "sunny": 0.75}),
        ("humidity", "60..80", between(60, 80)),
        ("humidity", "70 +- 3", about(70, 3)),
        ("play", "no: 9, yes: 1", {"no": 0.9, "yes": 0.1}),
    ],
)
def test_a_cell_is_read_as_it_was_meant(column, text, meant):
    editor = EventEditor(weather := load_dataset("weather"))
    edited(editor, 1, place := editor._tables["columns"].index(column), text)
    assert editor.events.to_frame()[column].iloc[1] == meant and editor._rows[1][place] != text
    assert editor.events.schema[0] == weather.schema[0] and editor.events.classes.tolist() == ["no", "yes"]


@pytest.mark.parametrize(("column", "text"), [(0, "foggy"), (0, "foggy: 1, sunny: 1"), (4, "foggy")])
def test_a_new_outcome_or_class_is_asked_about(column, text):
    editor = EventEditor(load_dataset("weather"))
    edited(editor, 1, column, text)
    assert marked(editor) == [(1, column)] and editor._faults[0]["novel"] == ("foggy",)
    choose(editor, _admit=[column, ["foggy"]])
    assert "foggy" in (*editor.events.schema[0].outcomes, *editor.events.classes)


WRONG_NUMBERS = ["warm", "True", "2020-01-01", "{a: 1, b: 1}", "{60..", "{2020-01-01..2020-02-01}", "1e999"]
WRONG_CELLS = [(0, "{1..2}"), (3, ""), (3, "{yes: -1}"), (3, "Yes: 1, yes: 2"), (4, "-2"), (4, "lots"), (4, "")]


@pytest.mark.parametrize(("column", "text"), [*((1, text) for text in WRONG_NUMBERS), *WRONG_CELLS])
def test_an_invalid_edit_is_marked_and_kept(column, text):
    editor = EventEditor(events := load_dataset("expert-weather"))
    before = editor._rows[1][column]
    edited(editor, 1, column, text)
    edited(editor, 0, 4, "12")
    editor.model = UChooClassifier.paper()
    assert marked(editor) == [(1, column)] and editor._rows[1][column] == text
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("default")
        assert all(editor.events == events for _ in range(2))
    assert ["lacks every edit" in str(one.message) and "Row 1" in str(one.message) for one in said] == [True, True]
    edited(editor, 1, column, before)
    assert not editor._faults and editor.events.weights.tolist() == [12, 1, 1]


def test_an_order_takes_no_new_outcome():
    editor = EventEditor(awkward_events())
    edited(editor, 2, editor._tables["columns"].index("grade"), "d")
    assert "no place in the order c, b, a" in editor._faults[0]["message"] and not editor._faults[0]["novel"]


def test_an_editor_keeps_its_last_good_events():
    editor = EventEditor(events := load_dataset("weather"))
    with pytest.raises(ValueError, match="zero"):
        editor.events = events.with_weights(0)
    assert editor.events == events
    choose(editor, _rows=[])
    with pytest.warns(UserWarning, match="No tree can be grown"):
        assert editor.events == events


def test_a_firm_rule_holds_in_the_editor():
    editor = EventEditor(load_dataset("weather"), UChooClassifier().with_options(min_confidence=0.7))
    choose(editor, _rows=[*editor._rows, ["overcast", "any", "any", "any", "no", "firm"]])
    assert editor.events.weights[-1] == np.inf and editor._rows[-1][-1] == "inf"
    overcast = load_dataset("weather").to_frame().query("outlook == 'overcast'").drop(columns="play")
    assert set(editor.model.predict(overcast)) == {"no"} and "firm" in editor._result["note"]
    boxes = [box for box in editor._result["picture"]["boxes"] if box["kind"] == "leaf"]
    assert {box["node"]: not box["withheld"] for box in boxes} == editor.model.leaves(min_confidence=0.7).kept.to_dict()


def test_the_page_form_holds_the_present_state():
    widget = ThresholdExplorer(["</script>", "b"], [1, 0], pos_label="</script>", threshold=0.25)
    state = json.loads(re.search(r'application/json">(.*?)</script>', widget.to_html())[1])
    assert state["threshold"] == 0.25 and state["_tables"]["classes"][0]["name"] == "</script>"


def test_a_notebook_keeps_a_plain_copy_of_the_latest_state(request):
    request.addfinalizer(InteractiveShell.clear_instance)
    shell, model = InteractiveShell.instance(), UChooClassifier.c45().fit(weather := load_dataset("weather"))
    editor = EventEditor(weather)
    for widget, chosen, words in [
        (ThresholdExplorer(["<b>", "c"], [1, 0], pos_label="<b>"), {"threshold": -1.1316}, "-1.1316"),
        (AccuracyParadox(), {"prevalence": 0.123}, "12.3% are ill"),
        (TreeExplorer(model), {"_typed": {"humidity": "91.25"}}, "91.25"),
        (FilterExplorer(model, weather), {"leaf_filter": 0.2}, "3 of 5"),
        (editor, {"_rows": [*editor._rows, *editor._rows, ["rainy", "", "", "", "no", "7.75"]]}, "7.75"),
    ]:
        widget.comm = Mock(spec=type(widget.comm), comm_id=widget.model_id, kernel=True)
        with capture_output() as captured:
            shell.display_formatter.format(widget)
            choose(widget, passing=True, **chosen)
            assert len(captured.outputs) == 2  # nothing is rewritten in the middle of a drag
            choose(widget, **chosen)
        live, first, *_, last = captured.outputs
        assert "application/vnd.jupyter.widget-view+json" in live.data and last.update
        assert last.transient == first.transient and words not in first.data["text/html"]
        assert all(words in last.data[form] for form in ("text/html", "text/plain"))
        assert set(re.findall(r"<(\w+)", last.data["text/html"])) == {"div", "table", "tr", "td", "b"}
