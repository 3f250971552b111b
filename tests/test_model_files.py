"""Model files come back exactly, and damaged ones never reach a kernel."""

import datetime
import json
import os
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_trees import GRADED, made_up_model, made_up_policy, made_up_rows
from sklearn.exceptions import NotFittedError

from uchoo_nb import UChooClassifier, load_dataset, load_model
from uchoo_nb.model.storage import model_file

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def assert_survives(model, X, path):
    model.save(path)
    loaded = load_model(path)
    assert loaded.predict_proba(X).tobytes() == model.predict_proba(X).tobytes()
    pd.testing.assert_frame_equal(loaded.decide(X, leaf_filter=0.05), model.decide(X, leaf_filter=0.05))
    assert loaded.classes_.dtype == model.classes_.dtype
    assert [(type(label), label) for label in loaded.classes_] == [(type(label), label) for label in model.classes_]
    assert loaded.to_text() == model.to_text() and loaded.to_events() == model.to_events()
    assert np.array_equal(loaded.feature_importances_, model.feature_importances_)
    return loaded


@pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.paper, UChooClassifier.c45])
@pytest.mark.parametrize("name", ["expert-weather", "titanic", "wine", "tic-tac-toe"])
def test_bundled_sets(learner, name, path):
    events = load_dataset(name)
    model = learner().fit(events)
    loaded = assert_survives(model, events, path)
    assert loaded.get_params() == model.get_params()


@pytest.mark.parametrize("seed", range(6))
def test_gaps_order_costs_and_options(seed, path):
    costs, options = made_up_policy(seed)
    model = made_up_model(30, seed=seed, gaps=0.5, schema=GRADED, costs=costs).with_options(**options)
    loaded = assert_survives(model, made_up_rows(model.fitted_, 100), path)
    assert loaded.options == model.options and loaded.fitted_.schema[-1].kind == GRADED[-1].kind


@pytest.mark.parametrize(("leaves", "chain"), [(1, False), (60, False), (3001, True)])
def test_awkward_and_deep_trees(leaves, chain, path):
    model = made_up_model(leaves, chain=chain)
    assert_survives(model, made_up_rows(model.fitted_, 50), path)
    assert "날씨" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "y",
    [
        ["1", "2"],
        np.array(["a", "bb"]),
        np.array([1, 2], np.uint8),
        np.array([1, 2], np.float32),
        np.array([b"a", b"b"]),
        [False, True],
        [2**62 + 1, -1],
        pd.to_datetime(["2020-01-01", "2021-01-01"]),
        pd.cut([1, 9], [0, 5, np.inf]),
    ],
    ids=repr,
)
def test_classes_keep_their_types(y, path):
    X = np.array([[1.0], [2.0]])
    assert_survives(UChooClassifier.paper().fit(X, y), X, path)


@pytest.mark.parametrize(
    "outcomes",
    [
        [1, "1"],
        [0.1, np.inf],
        [Decimal("0.1"), Decimal(2)],
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)],
        pd.period_range("2020-01", periods=2, freq="M"),
        pd.to_timedelta([1, 2], unit="D"),
        pd.interval_range(0, 2),
    ],
    ids=repr,
)
def test_outcomes_keep_their_types(outcomes, path):
    X = pd.DataFrame({"x": pd.Categorical(outcomes), "never known": np.nan})
    assert assert_survives(UChooClassifier.paper().fit(X, ["A", "B"]), X, path).predict(X).tolist() == ["A", "B"]


def test_parameters_of_every_shape(path):
    X = np.array([[1.0, 5], [2.0, 6]])
    model = UChooClassifier.paper(class_weight={0: 1, 1: 2.5}, categorical=np.array([1]), max_depth=np.int64(3))
    loaded = assert_survives(model.fit(X, [0, 1]), X, path)
    assert (loaded.class_weight, loaded.categorical, loaded.max_depth) == ({0: 1, 1: 2.5}, [1], 3)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    made_up_model(3).save(path)
    before = path.read_bytes()
    with pytest.raises(NotFittedError):
        UChooClassifier().save(path)
    with pytest.raises(ValueError, match="cannot hold"):
        made_up_model(3).set_params(categorical=object()).save(path)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="limits"):
        patch.setattr(model_file, "MAX_BYTES", 100)
        made_up_model(9).save(path)

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        made_up_model(9).save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_file_may_be_reformatted(path):
    model = made_up_model(9)
    model.save(path)
    text = json.dumps(json.loads(path.read_bytes()), indent=2, sort_keys=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_model(path).to_text() == model.to_text()


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("first", 10**6, "outside"),
        ("first", 0, "cycle"),
        ("first", 2**40, "out of bounds"),
        ("first", 1.0, "numbers"),
        ("arity", 1, "two branches"),
        ("attribute", 6, "no attribute"),
        ("routes", -1, "suit the type"),
        ("outcome", 99, "no outcome"),
        ("branch", 99, "no branch"),
        ("gap", 99, "'gap' names no branch"),
        ("other", -2, "'other' names no branch"),
        ("cut", float("nan"), "cut"),
        ("share", -1, "negative"),
        ("proba", [1, 1, 1], "sum to 1"),
        ("counts", [1], "each class"),
        ("weight", 999, "checksum"),
    ],
)
def test_each_fault_is_named(field, value, message, path):
    made_up_model(20).save(path)
    document = json.loads(path.read_bytes())
    document["tree"][field][0] = value
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=rf"model\.json.*{message}"):
        load_model(path)


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2", b"[]", b"{}", b"{\xff", b'{"a":' * 10**5, b"\x80\x04cos\n"], ids=len
)
def test_other_files(content, path):
    path.write_bytes(content)
    with pytest.raises(ValueError, match="not a usable model file"):
        load_model(path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_NODES", "MAX_CLASSES", "MAX_NESTING"])
def test_limits(limit, path, monkeypatch):
    made_up_model(9).save(path)
    monkeypatch.setattr(model_file, limit, 2)
    with pytest.raises(ValueError, match=r"limit|more than 2"):
        load_model(path)


def test_changed_bytes_are_refused_or_change_nothing(path):
    model, rng = made_up_model(6), np.random.default_rng(0)
    model.save(path)
    whole = path.read_bytes()
    for _ in range(500):
        at = rng.integers(len(whole))
        path.write_bytes(whole[:at] + bytes(rng.choice(list(b'0129-e.,"[]{}x\xff'), 1).tolist()) + whole[at + 1 :])
        try:
            loaded = load_model(path)
        except ValueError:
            continue
        loaded.save(path)
        assert path.read_bytes() == whole


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_changed_values_with_a_matching_checksum_are_refused_or_safe_to_run(path, monkeypatch):
    monkeypatch.setattr(model_file, "_checksum", lambda *_: 0)
    model, rng, loaded = made_up_model(8), np.random.default_rng(0), 0
    model.save(path)
    whole, X = path.read_bytes(), made_up_rows(model.fitted_, 20)
    junk = [None, True, -1, 0, 1, 2, 3, 7, 2**31 - 1, 10**30, 0.5, float("inf"), "x", [], [[1]], {}, {"tuple": 1}]
    for _ in range(1500):
        document = json.loads(whole)
        everywhere = list(places(document))
        holder, key = everywhere[rng.integers(len(everywhere))]
        holder[key] = junk[rng.integers(len(junk))]
        path.write_text(json.dumps(document))
        try:
            proba = load_model(path).predict_proba(X)
        except ValueError:
            continue
        loaded += 1
        np.testing.assert_allclose(proba.sum(axis=1), 1)
    assert 20 < loaded < 700


def test_version_1_stays_readable():
    """The two files come from made-up data, and must never be made anew."""
    model = load_model(FIXTURES / "model_v1.json")
    exact = dict.fromkeys(["p(1)", "p(2)", "p(7)"], float)  # the parser of pandas 2 drops the last digits
    rows = pd.read_csv(FIXTURES / "model_v1_predictions.csv", parse_dates=["since"], converters=exact)
    rows["size"] = pd.Categorical.from_codes(rows["size"], pd.IntervalIndex.from_breaks([0, 3, 6, np.inf]))
    assert model.predict(rows).tolist() == rows["prediction"].tolist() and model.class_weight == {7: 2}
    np.testing.assert_allclose(model.predict_proba(rows), rows[["p(1)", "p(2)", "p(7)"]], rtol=1e-13)
    assert (model.missing, model.weight_kind, model.leaf_cost) == ("spread", "counts", 1.5)
    assert model.refine(rows.iloc[:, :5], rows["prediction"]).score(rows.iloc[:, :5], rows["prediction"]) > 0.9


def test_version_2_stays_readable():
    """These two as well."""
    model = load_model(FIXTURES / "model_v2.json")
    rows = pd.read_csv(FIXTURES / "model_v2_decisions.csv")
    decisions = model.decide(rows)
    assert decisions.prediction.fillna("").tolist() == rows.prediction.fillna("").tolist()
    np.testing.assert_allclose(decisions["p(bad)"], rows["p(bad)"], rtol=1e-13)
    assert model.costs.loc["good", "bad"] == 5 and model.options == {"referral_cost": 0.6}
    assert [attribute.kind for attribute in model.fitted_.schema] == ["number", "ordered", "symbolic"]
