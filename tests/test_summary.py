"""Summaries keep the weight, hide the rows, stay small, and remember."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from random_events import as_events, assert_same_tree, random_frame
from test_refine import pumps

from uchoo_nb import Events, UChooClassifier, above, load_dataset, read_events, summarize
from uchoo_nb.data.cells import Tally
from uchoo_nb.data.encoding import training_set
from uchoo_nb.model.rules.reading import is_rule
from uchoo_nb.model.summaries import grouping
from uchoo_nb.model.summaries.tallies import luck_of, unmixed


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
    assert len(known) <= 300 + 4 * 3000**0.5 and known.total_weight == pytest.approx(3300)
    model = UChooClassifier().fit(known)
    assert model.score(test) > whole.score(test) - 0.015 and model.n_leaves_ < 3 * whole.n_leaves_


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


def test_the_size_has_a_limit_however_heavy_the_table():
    assert 900 < len(summarize(batch(3000, 0).with_weights(1e60), weight_kind="counts")) <= 1000


@pytest.mark.parametrize("seed", range(20))
def test_rare_classes_and_uneven_weights_leave_no_light_event(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(4, size=(60, 3)), rng.geometric(0.2, 60)
    known = summarize(X, y, sample_weight=(weights := rng.exponential(rng.choice([0.3, 3]), 60)), weight_kind="counts")
    for _ in range(2):
        assert known.weights.min() >= 5 - 1e-5
        assert_allclose(class_weights(known), pd.Series(weights).groupby(y).sum())
        known = summarize(known)


def plain_moves(groups, places, weights, least):
    """One round of Hartigan's rule, from the variance itself."""

    def variance(members):
        centre = np.average(places[members], 0, weights[members])
        return weights[members] @ ((places[members] - centre) ** 2).sum(axis=1)

    totals, moved, offers = np.bincount(groups, weights), groups.copy(), []
    for item, own in enumerate(groups):
        is_item, hosts = np.arange(len(groups)) == item, set(np.flatnonzero(totals >= least)) - {own}
        added = {host: variance((groups == host) | is_item) - variance(groups == host) for host in hosts}
        if totals[own] < least:
            moved[item] = min(added, key=added.get)
        elif added and totals[own] - weights[item] >= least:
            gain = variance(groups == own) - variance((groups == own) > is_item) - min(added.values())
            offers.append((gain / weights[item], item, min(added, key=added.get)))
    for gain, item, host in sorted(offers, reverse=True):
        totals[groups[item]] -= weights[item]
        if gain > 0 and totals[groups[item]] >= least:
            moved[item] = host
    return moved


@pytest.mark.parametrize("seed", range(20))
def test_moves_equal_their_plain_twin(seed):
    rng = np.random.default_rng(seed)
    given = rng.permutation(14) % 3, rng.random((14, 3), np.float32), rng.uniform(0.5, 2, 14), 4.5
    assert grouping._moved(*given).tolist() == plain_moves(*given).tolist()


def test_gaps_that_tell_little_are_not_made_to_tell_much():
    rng = np.random.default_rng(0)
    X, y = rng.random((600, 30)), np.arange(600) % 2
    X[rng.random(X.shape) < np.where(y, 0.55, 0.45)[:, None]] = np.nan
    summary = summarize(X, y, min_weight=15)
    for label in (0, 1):
        own = summary[summary.labels == label]
        gaps = own.weights @ own.to_frame()[own.attributes].isna() / own.total_weight
        assert_allclose(gaps, np.isnan(X[y == label]).mean(axis=0), atol=0.05)


def test_a_summary_of_repeated_rows_is_counted_beside_new_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(4, size=(3000, 4)), columns=list("abcy"))
    old, new = (Events.from_frame(part, "y") for part in (frame[:2800], frame[2800:]))
    both = Events.concat([summarize(old), new])
    for kind in ("auto", "relative"):
        assert UChooClassifier(weight_kind=kind).fit(both).leaves()["weight"].sum() == pytest.approx(3000)


def test_a_summary_that_lacks_most_columns_is_no_rule():
    old = Events.from_frame(pd.DataFrame({"a": list("pq") * 50, "y": list("AB") * 50}), "y")
    new = Events.from_frame(pd.DataFrame({"a": ["p"], "b": "r", "c": "s", "y": "A"}), "y")
    assert not is_rule(Events.concat([summarize(old), new])).any()


@pytest.mark.parametrize(
    "values",
    [["1", "2"], ["a, b", "{c}"], ["=1", "e\u0301"], [True, False], [0.1, 1e300], pd.to_datetime(["2020-01-01"] * 2)],
    ids=str,
)
def test_tallies_survive_frames_and_files(values, tmp_path):
    summary = summarize(pd.DataFrame({"a": [*values] * 4}), ["A"] * 8)
    frame = summary.to_frame()
    assert type(frame["a"][0]) is Tally and Events.from_frame(frame, "class", weight="weight") == summary
    summary.save(tmp_path / "summary.csv")
    assert read_events(tmp_path / "summary.csv", target="class", weight="weight") == summary


@pytest.mark.parametrize("learner", [UChooClassifier.paper, UChooClassifier.c45])
def test_the_published_learners_take_tallies_for_shares(learner):
    summary = summarize(load_dataset("iris")[:103], min_weight=10)
    assert summary.class_shares.max(axis=1).min() < 1
    assert_same_tree(
        learner().fit(summary), learner().fit(Events.from_frame(summary.expand(), summary.target, weight="weight"))
    )


def test_a_summary_is_pruned_less_than_mere_shares_but_not_on_noise():
    digits, rng = load_dataset("digits")[:600], np.random.default_rng(0)
    summary = summarize(digits)
    shares = summary.to_frame().map(lambda cell: dict(cell) if isinstance(cell, dict) else cell)
    shares = Events.from_frame(shares, digits.target, weight="weight")
    assert luck_of(training_set(summary)) < luck_of(training_set(shares)) == 1
    assert UChooClassifier().fit(summary).n_leaves_ > 1.5 * UChooClassifier().fit(shares).n_leaves_
    assert UChooClassifier().fit(summarize(rng.random((1000, 8)), rng.integers(2, size=1000))).n_leaves_ <= 5


def test_a_rare_class_is_learnt_from_the_event_that_it_shares():
    X = pd.DataFrame({"skin": ["fur"] * 40 + ["feathers"] * 3, "legs": [4] * 40 + [2] * 3})
    summary = summarize(X, y := ["mammal"] * 40 + ["bird"] * 3)
    assert sorted(summary.weights) == [5, 38] and UChooClassifier().fit(summary).predict(X).tolist() == y


@pytest.mark.parametrize("seed", range(6))
def test_unmixing_keeps_the_weight_of_each_class_and_nearly_of_each_outcome(seed):
    rng = np.random.default_rng(seed)
    summary = summarize(rng.choice(list("abc"), (80, 4)), rng.geometric(0.2, 80))
    data = unmixed(training_set(summary))
    apart = Events.from_masses(data.schema, data.cells, data.classes, data.labels, data.weights)
    assert len(apart) > len(summary) and (apart.class_shares.max(axis=1) == 1).all()
    assert_allclose(class_weights(apart), class_weights(summary))
    assert_allclose(*(one.weights @ one.to_wide(weight=None) for one in (apart, summary)), rtol=0.02)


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
