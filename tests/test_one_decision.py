"""Over random trees, costs and options, every view of a model shows the decision that `decide` makes."""

# ruff: noqa: F811 (imported fixtures)

import io
import re
from functools import cache
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from database_fixtures import postgres, run  # noqa: F401
from literal_rules import leaves_of_text
from made_up_trees import GRADED, made_up_model, made_up_policy, made_up_rows, plain_ends

from uchoo_nb import load_model
from uchoo_nb.cli import main
from uchoo_nb.cli.options import flag
from uchoo_nb.model.export.listing import rule_list
from uchoo_nb.plots import plot_tree
from uchoo_nb.widgets import TreeExplorer

CLASSES = ("<b>yes</b>", "it's", "합격")
KINDS = [{"crisp": True}, {"gaps": 0.5}, {"crisp": True}, {}]
pytestmark = pytest.mark.parametrize("seed", range(12))  # each kind of tree with each kind of policy


@cache
def case(seed):
    """A model that holds its costs and options, some rows, and its decisions."""
    classes = CLASSES[: 2 + (seed // 2) % 2]
    costs, options = made_up_policy(seed, classes)
    model = made_up_model(16, seed=seed, schema=GRADED, classes=classes, costs=costs, **KINDS[seed % 4])
    model, X = model.with_options(**options), made_up_rows(model.fitted_, 150, seed=seed)
    return model, X, model.decide(X)


def said(predictions):
    return ["withheld" if pd.isna(answer) else answer for answer in predictions]


def plain_answer(fitted, ends):
    """The decision for a row with these masses at its ends, straight from the definitions."""
    proba, options = sum(mass * fitted.tree.proba[node] for node, mass in ends.items()), fitted.options
    loss = proba @ (1 - np.eye(len(proba)) if fitted.costs is None else fitted.costs)
    allowed = list(range(len(proba)))
    if options.threshold is not None:
        positive = allowed.pop(fitted.classes.tolist().index(options.pos_label))
        allowed = [positive] if proba[positive] >= options.threshold - 1e-11 else allowed
    chosen = min(allowed, key=lambda label: round(loss[label], 11))
    kept = sum(mass for node, mass in ends.items() if fitted.leaf_share[node] >= options.leaf_filter - 1e-11)
    is_dear = options.referral_cost is not None and loss[chosen] > options.referral_cost + 1e-11
    is_sure = kept >= 0.5 - 1e-11 and proba[chosen] >= options.min_confidence - 1e-11
    return fitted.classes[chosen] if is_sure and not is_dear else "withheld"


def leaf_answers(model):
    return {int(leaf): plain_answer(model.fitted_, {leaf: 1.0}) for leaf in model.fitted_.tree.leaves}


def test_decide_predict_and_leaves(seed):
    model, X, decided = case(seed)
    wanted = [plain_answer(model.fitted_, plain_ends(model.fitted_, row)) for row in X.to_dict("records")]
    assert said(decided["prediction"]) == wanted
    assert said(pd.Series(model.predict(X)).where(decided["answered"])) == wanted
    leaves, listed = model.leaves(), rule_list(model.fitted_)
    assert leaves["prediction"].where(leaves["kept"], "withheld").to_dict() == leaf_answers(model)
    assert listed["answer"].mask(listed["withheld"], "withheld").to_dict() == leaf_answers(model)


def test_text(seed):
    model, X, decided = case(seed)
    masks, answers = zip(*leaves_of_text(model.to_text(), X, GRADED), strict=True)
    assert sorted(answers) == sorted(leaf_answers(model).values())
    ends = model.explain(X)
    whole = ends["row"][(ends["mass"] == 1) & model.fitted_.tree.is_leaf[ends["leaf"]]]
    assert len(whole) == len(X) if KINDS[seed % 4].get("crisp") else len(whole) > 20
    assert np.array(answers)[np.argmax(masks, axis=0)][whole].tolist() == said(decided["prediction"][whole])


@pytest.mark.filterwarnings("ignore:.*font")
def test_pictures(seed):
    model, wanted = case(seed)[0], leaf_answers(case(seed)[0])
    groups = [group for group in ElementTree.fromstring(model.to_svg()) if group.get("class") == "node"]
    drawn = {int(group.get("data-node")): group.find("{*}text").text for group in groups}
    greyed = {int(group.get("data-node")) for group in groups if group.get("opacity")}
    assert {leaf: drawn[leaf] for leaf in wanted} == wanted
    assert greyed & wanted.keys() == {leaf for leaf, answer in wanted.items() if answer == "withheld"}
    dotted = {int(node): title for node, title in re.findall(r'(?m)^  (\d+) \[label="(.*?)\\n', model.to_dot())}
    assert {leaf: dotted[leaf] for leaf in wanted} == wanted
    if seed < 3:
        words = [text.get_text() for text in plot_tree(model).texts]
        plt.close()
        assert words.count("withheld") == list(wanted.values()).count("withheld")
        assert words.count("it's") >= 1 + list(wanted.values()).count("it's")


def test_the_widget(seed):
    model, wanted = case(seed)[0], leaf_answers(case(seed)[0])
    boxes = (widget := TreeExplorer(model))._tables["picture"]["boxes"]
    widget.close()
    shown = {box["node"]: "withheld" if box["withheld"] else model.classes_[box["answer"]] for box in boxes}
    assert {leaf: shown[leaf] for leaf in wanted} == wanted


def test_a_reloaded_model_and_the_command(seed, tmp_path):
    (model, X, decided), path, data = case(seed), tmp_path / "model.json", tmp_path / "rows.parquet"
    model.save(path)
    pd.testing.assert_frame_equal(load_model(path).decide(X), decided)
    assert CliRunner().invoke(main, ["rules", str(path)]).stdout == model.to_text() + "\n"
    X.to_parquet(data)
    options, bare = model.options or {}, tmp_path / "bare.json"
    model.with_options(**dict.fromkeys(options)).save(bare)
    for words in ([path], [bare, *(word for name, value in options.items() for word in (flag(name), value))]):
        printed = CliRunner().invoke(main, ["predict", *map(str, words), str(data)], catch_exceptions=False).stdout
        assert said(pd.read_csv(io.StringIO(printed))["prediction"]) == said(decided["prediction"])


def test_every_column_in_sql(seed, run):
    model, X, decided = case(seed)
    query = model.to_sql("cases", "key", columns=list(decided))
    assert ("WITH RECURSIVE" not in query) == bool(KINDS[seed % 4].get("crisp"))
    scored = pd.DataFrame(run(X.assign(key=range(len(X))), "cases", query), columns=["key", *decided])
    assert scored["key"].tolist() == list(range(len(X))) and said(scored["prediction"]) == said(decided["prediction"])
    numbers = decided.columns[1:]
    np.testing.assert_allclose(scored[numbers].astype(float), decided[numbers].astype(float), rtol=0, atol=1e-12)
