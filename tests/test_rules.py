"""Printed rules, read back by a parser of their own, send every row where the tree does."""

import numpy as np
import pandas as pd
import pytest
from literal_rules import leaves_of_text, meets_rule
from made_up_trees import GRADED, made_up_model, made_up_rows, made_up_tree

from uchoo_nb import UChooClassifier, load_dataset
from uchoo_nb.model.export.conditions import loose_ends, node_rules
from uchoo_nb.model.export.listing import to_markdown, to_text


def assert_rules_route_like_the_tree(model, X):
    reached, rules, schema = model.decide(X)["leaf"].to_numpy(), model.leaves()["rule"], model.fitted_.schema
    for leaf, rule in rules.items():
        assert np.array_equal(meets_rule(X, rule, schema), reached == leaf), rule
    masks = [mask.tobytes() for mask, _ in leaves_of_text(model.to_text(), X, schema)]
    assert sorted(masks) == sorted((reached == leaf).tobytes() for leaf in rules.index)


@pytest.mark.parametrize("seed", range(4))
def test_made_up_trees_with_rows_on_their_cuts(seed):
    model = made_up_model(40, seed=seed, soft=False, schema=GRADED)
    assert_rules_route_like_the_tree(model, made_up_rows(model.fitted_, 1000, seed=seed, missing=0))


@pytest.mark.parametrize("seed", range(6))
def test_made_up_crisp_trees_with_gaps_and_new_outcomes(seed):
    model = made_up_model(40, seed=seed, crisp=True, schema=GRADED)
    assert_rules_route_like_the_tree(model, made_up_rows(model.fitted_, 1000, seed=seed, missing=0.2))


@pytest.mark.parametrize("seed", range(8))
def test_the_printed_rules_of_a_fitted_crisp_tree_are_the_whole_model(seed):
    source = made_up_model(20, seed=seed, crisp=True, schema=GRADED)
    X = made_up_rows(source.fitted_, 600, seed=seed, missing=0.15 * (seed % 2))
    X["grade"] = pd.Categorical(X["grade"].mask(X["grade"] == "unseen"), GRADED[-1].outcomes, ordered=True)
    X = X[X["날씨"].ne("unseen").fillna(True) & X["$zip$ code"].ne(99).fillna(True)]
    costs = {"합격": 3} if seed % 3 == 0 else None
    model = UChooClassifier.crisp(4 + 3 * seed, costs=costs, categorical=["$zip$ code"]).fit(X, source.predict(X))
    assert model.n_leaves_ > 2 and not loose_ends(model.fitted_)
    new = made_up_rows(source.fitted_, 600, seed=100 + seed, missing=0.25)
    masks, answers = zip(*leaves_of_text(model.to_text(), new, model.fitted_.schema), strict=True)
    assert (np.sum(masks, axis=0) == 1).all()
    assert np.array(answers)[np.argmax(masks, axis=0)].tolist() == model.predict(new).tolist()


def test_a_long_list_is_given_by_what_it_lacks():
    X = pd.DataFrame({"town": list("abcdefgh") * 20})
    y = np.where(X["town"] == "c", "A", "B")
    assert set(UChooClassifier.crisp().fit(X, y).leaves()["rule"]) == {"town = c", "town != c (or missing)"}
    assert max(map(len, UChooClassifier().fit(X, y).leaves()["rule"])) <= len("town not in {c, (new)}")


def test_markdown_keeps_names_as_text():
    from xml.etree import ElementTree

    import mistune

    names = ["a|b", "<img src=x>", "[x](y)", "*x*", "_x_", "`x`", "&lt;", "a\\"]
    model = UChooClassifier.paper().fit(pd.DataFrame({"x": range(8)}), names)
    page = ElementTree.fromstring(f"<p>{mistune.html(to_markdown(model.fitted_))}</p>")
    assert sorted(row[1].text for row in page.find("table/tbody")) == sorted(names)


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
