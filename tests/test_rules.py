"""Printed rules, read back by a parser of their own, send every row where the tree does."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from made_up_trees import made_up_model, made_up_rows, made_up_tree

from uchoo_nb import UChooClassifier, load_dataset
from uchoo_nb.model.export.text import node_rules, to_text

QUOTED = r'"(?:[^"\\]|\\.)*"'


def meets(X, condition):
    """Which rows meet one printed condition."""
    for name, column in X.items():
        value, name = pd.Timestamp if column.dtype.kind == "M" else float, re.escape(name)
        if found := re.fullmatch(rf"(?:(.+) < )?{name} <= (.+)", condition):
            return (column <= value(found[2])) & (column > value(found[1]) if found[1] else True)
        if found := re.fullmatch(rf"{name} > (.+)", condition):
            return column > value(found[1])
        if found := re.fullmatch(rf"{name} (?:= (.+)|in {{(.+)}})", condition):
            listed = re.findall(rf"({QUOTED}|.+?)(?:, |$)", found[1] or found[2])
            return column.astype(str).isin([json.loads(text) if text[0] == '"' else text for text in listed])
        if re.fullmatch(rf"{name} in {{}}", condition):
            return column.isin([])
    raise AssertionError(f"cannot read {condition!r}")


def meets_rule(X, rule):
    conditions = re.findall(rf"((?:(?<=[ {{]){QUOTED}|.)+?)(?: and |$)", rule)
    return np.all([meets(X, condition) for condition in conditions], axis=0)


def assert_rules_route_like_the_tree(model, X):
    reached, rules = model.decide(X)["leaf"].to_numpy(), model.leaves()["rule"]
    for leaf, rule in rules.items():
        assert np.array_equal(meets_rule(X, rule), reached == leaf), rule
    path, masks = [], []
    for line in model.to_text().splitlines():
        depth = line.count("|   ")
        condition, is_leaf = re.subn(r": [^:]+ \([\d.]+%, weight [^)]+\)$", "", line[4 * depth :])
        path[depth:] = [meets(X, condition)]
        masks += [np.all(path, axis=0).tobytes()] * is_leaf
    assert sorted(masks) == sorted((reached == leaf).tobytes() for leaf in rules.index)


@pytest.mark.parametrize("seed", range(4))
def test_made_up_trees_with_rows_on_their_cuts(seed):
    model = made_up_model(40, seed=seed, soft=False)
    assert_rules_route_like_the_tree(model, made_up_rows(model.fitted_, 1500, seed=seed, missing=0))


@pytest.mark.parametrize("model", [UChooClassifier(softness=0), UChooClassifier.paper(), UChooClassifier.c45()])
@pytest.mark.parametrize("name", ["breast-cancer", "tic-tac-toe", "balance-scale"])
def test_fitted_trees(model, name):
    events = load_dataset(name)
    assert_rules_route_like_the_tree(model.fit(events), events.to_frame()[events.attributes])


@pytest.mark.parametrize("pair", [(0, 1e-9), (1700000000, 1700000001), (1 / 3, np.nextafter(1 / 3, 1))])
def test_close_values(pair):
    X = pd.DataFrame({"x": np.repeat(pair, 4)})
    model = UChooClassifier.paper().fit(X, list("AAAABBBB"))
    assert model.n_leaves_ == 2
    assert_rules_route_like_the_tree(model, X)


def test_a_rule_names_each_attribute_once_and_text_grows_in_step_with_depth():
    fitted = made_up_tree(3001, chain=True, soft=False)
    assert {rule.count("R&D") for rule in node_rules(fitted, range(1, 6001))} == {1}
    lines = to_text(fitted).splitlines()
    assert len(lines) == 6000 and max(map(len, lines)) < 250 and "(2999)" in lines[-1]


def test_names_show_as_typed_but_cannot_steer_a_terminal():
    X = pd.DataFrame({'R&D <5"': ["it's", "합격", "\x1b[2J\n"]})
    lines = UChooClassifier.paper().fit(X, ["<b>yes</b>", "불합격", "x"]).to_text().splitlines()
    assert lines[1:] == [
        "R&D <5\" = it's: <b>yes</b> (100%, weight 1)",
        'R&D <5" = 합격: 불합격 (100%, weight 1)',
    ]
    assert lines[0].isprintable()
