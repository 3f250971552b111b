"""The report's figures against the functions that they come from, and its checks against planted faults."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from benchmarks.checks import complaints, planted
from uchoo_nb import Events, UChooClassifier, between, cross_decide, load_dataset, sweep_leaves
from uchoo_nb.metrics import confusion
from uchoo_nb.report import verdict as words
from uchoo_nb.report.checks import baseline, drift
from uchoo_nb.report.page import render_page
from uchoo_nb.report.study import run_study


def loans(rows=900, seed=0):
    """Made-up applicants, of whom about a third turn out bad."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(45, 10, rows).round(), "income": rng.lognormal(10, 0.5, rows).round()})
    frame["home"] = rng.choice(["own", "rent", "other"], rows)
    risk = (45 - frame["age"]) / 10 + (frame["home"] == "rent") + rng.normal(size=rows)
    return frame.assign(**{"class": np.where(risk > 1, "bad", "good")})


def studied(frame, model=None, **keywords):
    roles = {role: keywords.pop(role) for role in ("groups", "weight") if role in keywords}
    events = Events.from_frame(frame, "class", **roles)
    return run_study(UChooClassifier() if model is None else model, events, name="loans", **keywords)


def kinds(study):
    return [check.kind for check in study.checks]


def test_the_verdict_has_the_held_out_figures_and_the_page_its_order():
    model, games, calls = UChooClassifier.paper(), load_dataset("tic-tac-toe"), []
    study = run_study(model, games, name="games", notes=["A note."], cv=5, progress=lambda *done: calls.append(done))
    result = confusion(games.labels, cross_decide(model, games, cv=5)["prediction"])
    figures = [result.error, *result.interval("error"), 332 / 958]
    assert re.findall(r"\d+\.\d%", words.verdict(study)[1]) == [f"{figure:.1%}" for figure in figures]
    done = [part / whole for part, whole in calls]
    assert not hasattr(model, "fitted_") and done == sorted(done) and done[-1] == 1
    assert study.sizes.equals(sweep_leaves(UChooClassifier.crisp(), games, sizes=study.sizes["max_leaves"], cv=5))
    figures, page = plt.get_fignums(), render_page(study)
    order = ["verdict", "small", "tree", "case", "scores", "classes", "withholding", "data"]
    assert re.findall(r'<section id="(\w+)"', page) == order and "A note." in page
    assert page == render_page(study) and plt.get_fignums() == figures


def test_every_figure_follows_the_options():
    frame, options = loans(), {"min_confidence": 0.4, "pos_label": "bad", "threshold": 0.185}
    model = UChooClassifier().with_options(**options)
    study, X, y = studied(frame, model), frame.drop(columns="class"), frame["class"]
    answers = cross_decide(model, X, y)["prediction"]
    assert_allclose([study.confusion.error, study.sweep["error"][0]], confusion(y, answers).error)
    filtered = confusion(y, cross_decide(model, X, y, leaf_filter=study.best_filter)["prediction"])
    assert words.filtered(study).table.equals(filtered.table.astype(float))
    assert baseline(study.confusion, study.model.fitted_)[1].error == (y[answers.notna()] != "good").mean()
    assert study.small.fitted_.options == study.model.fitted_.options and "baseline" not in kinds(study)
    page = render_page(study)
    assert '"min_confidence":0.4' in page and '"threshold":0.185' in page and page.count('data-uchoo="threshold"') == 1


def test_with_costs_the_verdict_is_about_costs():
    frame, model = loans(), UChooClassifier(costs={"bad": 5})
    y, study = frame["class"], studied(frame, model)
    cost = confusion(y, cross_decide(model, frame.drop(columns="class"), y)["prediction"]).cost({"bad": 5})
    pattern = rf"mean cost is {cost:.3f} .* Always saying bad, .* costs {(y == 'good').mean():.3f}"
    before, after = (result.cost({"bad": 5}) / result.coverage for result in (study.confusion, words.filtered(study)))
    assert after < before if study.best_filter else "lowers the cost" in words.filter_sentence(study)
    assert re.search(pattern, words.verdict(study)[1]) and "held-out cost" in words.small_sentence(study)


def test_the_share_on_which_the_main_leaf_differs():
    study = run_study(UChooClassifier(), tumours := load_dataset("breast-cancer"), name="tumours", cv=2)
    main = study.model.explain(tumours).groupby("row")["prediction"].first()
    assert f"otherwise for {(main != study.model.predict(tumours)).mean():.1%}" in words.full_sentence(study)


def test_an_experts_rules_are_checked():
    sheet = pd.DataFrame({"home": ["rent", "own"], "class": ["bad", "bad"], "weight": [np.inf, 1]})
    study = studied(loans(), rules=Events.from_frame(sheet, "class", weight="weight"), cv=3)
    assert study.rule_table["obeyed"].iloc[0] == 1 and kinds(study).count("rules") == 1
    assert study.held.weight.sum() == 900 and "firm" in render_page(study)
    assert "100.0%" not in words.finding(study)  # which is what the firm rule says, and not the table
    assert set(study.small.predict(loans(seed=1).assign(home="rent"))) == {"bad"}


def test_the_small_tree_grows_to_hold_the_firm_rules():
    sheet = pd.DataFrame({"age": [between(age, age + 1) for age in range(30, 60, 5)], "class": "bad", "weight": np.inf})
    study = studied(loans(300), rules=Events.from_frame(sheet, "class", weight="weight"), cv=2)
    assert study.sizes["max_leaves"].tolist() == [16, 32] and "crisp tree of 1" in words.small_sentence(study)


def test_validation_by_time_shows_what_shuffling_hides():
    frame = loans().assign(day=pd.date_range("2020-01-01", periods=900))
    frame["fee"] = np.arange(900) + np.random.default_rng(0).normal(size=900)
    frame["class"] = np.where(np.arange(900) // 90 % 2, "bad", "good")
    shuffled, later = studied(frame.drop(columns="day")), studied(frame, split="day")
    assert shuffled.confusion.error < 0.1 and later.confusion.error > 0.8 and {"baseline", "drift"} <= set(kinds(later))
    assert "day" not in later.model.feature_names_in_ and later.held.row.tolist() == list(range(450, 900))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"split": "home"}, "holds plain text"),
        ({"split": "when"}, "when"),
        ({"split": "gaps"}, "has none in row 0"),
        ({"split": "age", "cv": 3}, "cannot go with"),
        ({"pos_label": "rose"}, "pos_label"),
        ({"threshold": 0.5}, "pos_label"),
        ({"leaf_filter": 2}, "leaf_filter"),
    ],
)
def test_wrong_options_are_refused_before_the_folds(keywords, message):
    with pytest.raises(ValueError, match=message):
        studied(loans(40).assign(gaps=np.nan), progress=pytest.fail, **keywords)


def test_intervals_count_people_and_not_their_weights_or_their_visits():
    def width(frame, model=None, **roles):
        return np.ptp(studied(frame, model, cv=3, **roles).confusion.interval("error"))

    frame = loans(300)
    plain, visits = width(frame), pd.concat([frame.assign(who=np.arange(300))] * 9)
    assert_allclose(width(frame.assign(w=5000), UChooClassifier(weight_kind="relative"), weight="w"), plain)
    assert width(visits, groups="who") > 0.9 * plain


@pytest.mark.parametrize("seed", range(3))
def test_planted_faults_are_found_and_a_sound_table_is_left_alone(seed):
    frame = loans(seed=seed)
    assert not complaints(frame) and not complaints(frame.drop(columns="income"))
    for kind, fault, table in planted(frame):
        assert complaints(table) == {(kind, "x")}, fault


def test_a_patients_number_is_named_with_its_tests_and_its_remedy():
    rng = np.random.default_rng(0)
    patient = rng.integers(60, size=900)
    frame = loans().assign(patient_id=patient, **{"class": rng.integers(2, size=60)[patient]})
    study = studied(frame, cv=2)
    tests = (study.model.fitted_.tree.attribute == 3).sum()
    assert re.search(rf"patient_id .* makes {tests} tests .* --groups", study.checks[0].text)
    assert kinds(studied(frame, groups="patient_id", cv=2)) == ["baseline"]


def test_drift_is_reported_for_tested_columns_only():
    model, later = UChooClassifier.crisp(4).fit(Events.from_frame(loans(), "class")), loans(seed=1)
    assert not drift(model.fitted_, Events.from_frame(later.assign(income=1e9), "class"))
    moved = later.assign(age=later["age"] + 25, home=later["home"].replace("own", "owner"))
    assert [check.columns for check in drift(model.fitted_, Events.from_frame(moved, "class"))] == [("age",), ("home",)]


@pytest.mark.parametrize("y", [["A"] * 30, ["A"] * 29 + ["B"], [True] * 28 + [False] * 2, [3, 0, 3]])
def test_a_tree_of_one_leaf_says_why(y):
    study = studied(pd.DataFrame({"x": np.zeros(len(y)), "class": y}))
    assert (why := study.model.why_one_leaf()) and why in render_page(study) and kinds(study) == ["baseline"]


def test_a_study_in_which_every_answer_is_withheld():
    study = run_study(UChooClassifier(), load_dataset("iris"), name="iris", leaf_filter=1, cv=2)
    page = render_page(study)
    assert "answers none" in page and not re.search(r"\bnan\b", page[: page.index("<script")])
    assert page.count('data-uchoo="threshold"') == 3


def test_the_sweeps_steps_fit_a_tree_of_many_light_leaves():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.integers(300, size=6000).astype(str), "z": rng.normal(size=6000)})
    frame["class"] = (frame["x"].astype(int) % 2 == 0) ^ (rng.random(6000) < 0.05 + 0.4 * (frame["z"] > 1.5))
    study = studied(frame, UChooClassifier.paper(purity=1), cv=2)
    assert 0 < study.best_filter < 0.002 and words.filtered(study).error < study.confusion.error
