"""Summaries keep the weight, hide the rows, stay small, and remember."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_events import as_events, random_frame
from test_refine import pumps

from uchoo_nb import Events, UChooClassifier, above, load_dataset, read_events, summarize
from uchoo_nb.data.encoding import training_set
from uchoo_nb.model.refinement import grouping
from uchoo_nb.model.rules.reading import is_rule


def class_weights(events):
    return events.weights @ events.class_shares


def batch(count, seed):
    X, y = pumps(count, seed)
    return Events.from_frame(X.assign(action=y), "action")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("min_weight", [1, 5, 40])
def test_no_event_is_light_and_the_classes_keep_their_weight(seed, min_weight):
    events = as_events(random_frame(seed, rows=150, rules=False))
    summary = summarize(events, min_weight=min_weight, weight_kind="counts")
    assert summary.weights.min() >= min_weight - 1e-5 and not is_rule(summary).any()
    assert_allclose(class_weights(summary), class_weights(events))


def test_each_outcome_keeps_its_weight_in_each_class():
    games = load_dataset("tic-tac-toe")
    wide, short = games.to_wide(), summarize(games).to_wide()
    shares = [name for name in wide if name != "weight"]
    classes = [name for name in shares if name.startswith(games.target)]
    assert_allclose(*((one[shares].T * one["weight"]) @ one[classes] for one in (wide, short)))


def test_a_summary_is_its_own_summary_and_survives_its_file(tmp_path):
    summary = summarize(batch(400, 0))
    summary.save(tmp_path / "summary.csv")
    again = read_events(tmp_path / "summary.csv", target="action", weight="weight")
    assert again == summary and sorted(summarize(again).weights) == sorted(summary.weights)


def test_a_summary_closes_most_of_the_gap():
    digits = load_dataset("digits")
    part = np.random.default_rng(0).permutation(len(digits)) % 10
    old, new, test = digits[part < 3], digits[(part >= 3) & (part < 6)], digits[part >= 6]
    tables = old, Events.concat([summarize(old), new]), digits[part < 6]
    before, after, best = (UChooClassifier().fit(table).score(test) for table in tables)
    assert after - before > 0.7 * (best - before) > 0


def test_ten_in_a_row_stay_small_and_near_all_rows():
    batches, test = [batch(300, seed) for seed in range(11)], batch(4000, 99)
    known = batches[0]
    for rows in batches[1:]:
        known = Events.concat([summarize(known), rows])
    whole = UChooClassifier().fit(Events.concat(batches))
    assert len(known) <= 300 + grouping.FEWEST and known.total_weight == pytest.approx(3300)
    assert UChooClassifier().fit(known).score(test) > whole.score(test) - 0.015


def test_names_are_left_out_and_a_rare_class_is_not_left_alone():
    X, y = pumps(300, 0)
    y = np.where(np.arange(300) < 2, "scrap", y)
    summary = summarize(X.assign(name=[f"pump {i}" for i in range(300)]), y)
    assert summary.schema[-1].is_empty and summary.weights.min() >= 5
    assert class_weights(summary)["scrap"] == pytest.approx(2)


def test_a_column_that_old_rows_lacked_stays_unasked_and_rules_pass():
    X, y = pumps(200, 0)
    newer = Events.from_frame(X.assign(oil=np.arange(200), action=y)[:40], "action")
    rule = Events.from_frame(pd.DataFrame([{"heat": above(2), "action": "fix", "w": np.inf}]), "action", weight="w")
    summary = summarize(Events.concat([batch(200, 1), newer, rule]))
    assert is_rule(summary).tolist() == [False] * (len(summary) - 1) + [True]
    assert training_set(summary[:-1]).unasked == (3,)


def test_arrays_weights_and_refusals():
    X, y = np.arange(40.0).reshape(20, 2), np.arange(20) // 10
    assert UChooClassifier().fit(summarize(X, y)).predict(X).tolist() == y.tolist()
    assert summarize(X, y, sample_weight=np.full(20, 900.5), weight_kind="relative").total_weight == pytest.approx(20)
    for min_weight in (0, -1, np.nan, np.inf, "5", True):
        with pytest.raises(ValueError, match="min_weight must be"):
            summarize(X, y, min_weight=min_weight)
    with pytest.raises(ValueError, match="weigh 20 together"):
        summarize(X, y, min_weight=21)
    with pytest.raises(ValueError, match="weight_kind"):
        summarize(X, y, weight_kind="survey")
    with pytest.raises(ValueError, match="requires y"):
        summarize(X)
