"""The report's figures against the functions that they come from."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from uchoo_nb import Events, UChooClassifier, best_leaf_filter, cross_decide, load_dataset, sweep_leaf_filter
from uchoo_nb.metrics import confusion
from uchoo_nb.report.page import render_page
from uchoo_nb.report.study import run_study


def test_the_summary_has_the_held_out_figures():
    model, games, folds = UChooClassifier.paper(), load_dataset("tic-tac-toe"), []
    study = run_study(model, games, name="games", notes=["A note."], cv=5, progress=lambda *done: folds.append(done))
    result = confusion(games.labels, cross_decide(model, games, cv=5)["prediction"])
    best = best_leaf_filter(sweep_leaf_filter(model, games, cv=5))
    recalls = [f"{recall:.1%}" for recall in result.per_class["recall"]]
    expected = ["A note.", f"5 folds: {result.error:.1%}, against {332 / 958:.1%}", f"F = {best:g},", *recalls]
    assert not hasattr(model, "fitted_") and folds[-1] == (5, 5)
    for text in [*expected, model.fit(games).to_text()]:
        assert text in study.summary()


def test_decision_options_reach_the_scores_and_the_explorers():
    model, events = UChooClassifier(), load_dataset("breast-cancer")
    options = {"min_confidence": 0.9, "pos_label": "malignant", "threshold": 0.3}
    study = run_study(model, events, name="cells", **options)
    result = confusion(events.labels, cross_decide(model, events, **options)["prediction"])
    assert (study.confusion.error, study.confusion.coverage) == pytest.approx((result.error, result.coverage))
    assert f"{result.coverage:.1%} of the cases are answered" in study.summary()
    page = render_page(study)
    assert '"min_confidence":0.9' in page and '"threshold":0.3' in page and page.count('"threshold"><') == 1


def test_rules_join_the_final_tree():
    rule = pd.DataFrame({"outlook": ["foggy"], "play": ["postponed"], "weight": [40]})
    rules = Events.from_frame(rule, "play", weight="weight")
    study = run_study(UChooClassifier.paper(), load_dataset("weather"), name="weather", rules=rules)
    assert "postponed" in study.model.to_text() and study.decisions["weight"].sum() == 14
    assert render_page(study).count('"threshold"><') == 2


def test_each_class_gets_its_curves_and_the_page_is_reproducible():
    study = run_study(UChooClassifier(), load_dataset("iris"), name="iris")
    figures, page = plt.get_fignums(), render_page(study)
    assert page.count('"threshold"><') == 3 and page == render_page(study) and plt.get_fignums() == figures


@pytest.mark.parametrize("y", [["A"] * 30, ["A"] * 29 + ["B"], [True] * 28 + [False] * 2, [3] * 28 + [0] * 2])
def test_a_tree_of_one_leaf_says_why(y):
    events = Events.from_frame(pd.DataFrame({"x": np.arange(30), "y": y}), "y")
    study = run_study(UChooClassifier.paper(), events, name="dull")
    assert (why := study.model.why_one_leaf()) and why in study.summary() and why in render_page(study)


def test_a_study_in_which_every_answer_is_withheld():
    study = run_study(UChooClassifier(), load_dataset("iris"), name="iris", leaf_filter=1)
    assert "0.0% of the cases are answered" in study.summary() and "nan" not in study.summary()
    assert "<b>–</b>" in render_page(study)


@pytest.mark.parametrize("options", [{"pos_label": "rose"}, {"threshold": 0.5}, {"leaf_filter": 2}])
def test_wrong_options_are_refused_before_the_folds(options):
    with pytest.raises(ValueError, match=r"pos_label|leaf_filter"):
        run_study(UChooClassifier(), load_dataset("iris"), name="iris", progress=pytest.fail, **options)


def test_a_sweep_too_coarse_for_the_tree_says_so():
    study = run_study(UChooClassifier.paper(), load_dataset("tic-tac-toe"), name="games", step=0.05)
    assert f"F = 0.05, already answers only {study.sweep['coverage'][1]:.1%}" in study.summary()
