"""Rules hold, on made-up loans with gaps, whole numbers, noughts and ones, and dates."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from benchmarks.rules import WAYS, covers, fitted_with, random_rule, sheet, slivers, true_rules
from uchoo_nb import ANY, MISSING, Events, UChooClassifier, about, above, below, between, load_model, read_events
from uchoo_nb.model.export.conditions import loose_ends
from uchoo_nb.model.rules import learning
from uchoo_nb.model.rules.checking import overruled
from uchoo_nb.model.rules.reading import RuleWarning, is_rule

pytestmark = pytest.mark.filterwarnings("ignore::uchoo_nb.model.rules.reading.RuleWarning")
learners = pytest.mark.parametrize("learner", [UChooClassifier, UChooClassifier.crisp], ids=["default", "crisp"])
every_preset = pytest.mark.parametrize(
    "learner", [UChooClassifier, UChooClassifier.crisp, UChooClassifier.paper, UChooClassifier.c45]
)


def loans(count, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(18, 71, count), "income": rng.lognormal(7, 0.5, count)})
    X["late"], X["home"] = rng.integers(0, 2, count), rng.choice(["own", "rent", "parents", "other"], count)
    X["debt"] = rng.gamma(2, 2, count).round(1)
    risk = 0.5 * X["debt"] + 2 * X["late"] + 1.5 * (X["home"] == "rent") - 0.05 * X["age"] - X["income"] / 600
    for name in ("income", "home"):
        X[name] = X[name].mask(rng.random(count) < 0.05)
    return X.assign(**{"class": np.where(risk + rng.logistic(0, 0.7, count) > 0.5, "bad", "good")})


TRAINING, NEW = loans(1200, 0), loans(3000, 1)
ROWS, X = Events.from_frame(TRAINING, "class"), NEW.drop(columns="class")


def rules_of(*rules):
    return sheet(list(rules), ROWS)


def rule(answer="bad", weight=np.inf, **cells):
    return cells | {"class": answer, "weight": weight}


def against_the_data(cells, times):
    covered = TRAINING["class"][covers(cells, TRAINING)]
    return rule("good" if covered.mode()[0] == "bad" else "bad", times * len(covered), **cells)


def regions(count, seed=0, **options):
    rng = np.random.default_rng(seed)
    return [random_rule(TRAINING.drop(columns="class"), rng, **options) for _ in range(count)]


@learners
@pytest.mark.parametrize("way", WAYS)
def test_a_heavy_rule_is_obeyed_makes_no_sliver_and_leaves_the_rest_alone(learner, way):
    learner = partial(learner, max_leaves=None if learner is UChooClassifier else 200)  # room for the rule's own leaves
    was_wrong, rises = learner().fit(ROWS).predict(X) != NEW["class"], []
    for cells in regions(12):
        written, inside = against_the_data(cells, 10), covers(cells, X)
        model = fitted_with(learner(), ROWS, written, way)
        said = model.predict(X)
        assert np.mean(said[inside] == written["class"]) >= 0.98 and not slivers(model, X)
        rises.append((said != NEW["class"])[~inside].mean() - was_wrong[~inside].mean())
    assert np.mean(rises) < 0.005


@learners
def test_obedience_grows_with_weight(learner):
    def obeyed(cells, times):
        written = against_the_data(cells, times)
        return np.mean(learner().fit(ROWS, rules=rules_of(written)).predict(X[covers(cells, X)]) == written["class"])

    shares = [np.mean([obeyed(cells, times) for cells in regions(6)]) for times in (0.01, 0.7, 2)]
    assert shares == sorted(shares) and shares[0] < 0.4 and shares[-1] > 0.98


@learners
@pytest.mark.parametrize("way", WAYS)
def test_a_rule_speaks_where_there_are_no_rows(learner, way):
    for cells in regions(5, seed=1):
        written = against_the_data(cells, 1) | {"weight": 30}
        model = fitted_with(learner(), ROWS[~covers(cells, TRAINING)], written, way)
        assert np.mean(model.predict(X[covers(cells, X)]) == written["class"]) >= 0.98
    model = fitted_with(learner(), ROWS, rule(weight=30, age=between(80, 90)), way)
    assert set(model.predict(X.assign(age=85))) == {"bad"} and np.mean(model.predict(X.assign(age=70)) == "bad") < 0.3


@every_preset
@pytest.mark.parametrize("way", WAYS)
def test_a_firm_rule_holds_to_the_last_float_with_gaps_and_new_outcomes_elsewhere(learner, way, tmp_path):
    model = fitted_with(learner(), ROWS, rule(age=above(50), debt=between(1.25, 3)), way)
    model.save(tmp_path / "model.json")
    assert "age > 50" in model.to_text()
    for age, debt in [(np.nextafter(50, 99), 1.25), (50.001, 3), (200, 2)]:
        cases = X[:300].assign(age=age, debt=debt, home=["boat", None, "own"] * 100)
        assert_allclose(load_model(tmp_path / "model.json").predict_proba(cases)[:, 0], 1)
    for age, debt in [(50, 2), (60, 1.1), (60, 3.1), (np.nan, 2)]:
        assert np.mean(model.predict(X.assign(age=age, debt=debt)) == "bad") < 0.4


@pytest.mark.parametrize("seed", range(8))
def test_firm_rules_hold_among_heavier_ones(seed):
    firm, others = regions(4, seed), [against_the_data(cells, 1000) for cells in regions(3, 100 + seed)]
    rules = rules_of(*(rule(**cells) for cells in firm), *others)
    model = UChooClassifier(costs={"good": 50}).fit(ROWS, rules=rules)
    assert set(model.predict(X[np.any([covers(cells, X) for cells in firm], axis=0)])) == {"bad"}
    backwards = UChooClassifier(costs={"good": 50}).fit(ROWS[::-1], rules=rules[::-1])
    assert_allclose(backwards.predict_proba(X), model.predict_proba(X), atol=1e-9)


def with_gaps(count, seed):
    """Loans with many gaps, which tell of the class."""
    frame, rng = loans(count, seed), np.random.default_rng(seed)
    frame["grade"] = pd.Categorical.from_codes(rng.integers(4, size=count), list("DCBA"), ordered=True)
    for name in ("income", "home", "debt", "grade"):
        frame[name] = frame[name].mask(rng.random(count) < np.where(frame["class"] == "bad", *rng.random(2) * 0.7))
    return frame


@every_preset
@pytest.mark.parametrize("seed", range(12))
def test_firm_rules_may_cover_gaps(learner, seed):
    rng, training, new = np.random.default_rng(seed), with_gaps(400, seed), with_gaps(1500, 50 + seed)
    written, inside, plain = [], [], training.drop(columns=["class", "age", "late"]).dropna()
    for _ in range(rng.integers(1, 4)):
        cells, covered = random_rule(plain, rng), np.ones(len(new), bool)
        for name, cell in cells.items():
            values, gaps = covers({name: cell}, new), new[name].isna().to_numpy()
            cells[name], met = [(cell, values), (MISSING, gaps), (cell | MISSING, values | gaps)][rng.integers(3)]
            covered &= met
        written.append(rule(**cells))
        inside.append(covered)
    rules, rows = rules_of(*written), Events.from_frame(training.assign(**{"class": "good"}), "class")
    model = learner(max_leaves=None).fit(Events.concat([rows, rules]))
    assert model.check_rules(rules, new)["covered"].tolist() == np.sum(inside, axis=1).tolist()
    said, inside = model.predict(new) == "bad", np.any(inside, axis=0)
    assert said[inside].all() and (len(written) > 1 or not said[~inside].any())


def test_a_measured_row_that_spells_its_gap_missing_is_no_rule():
    spelt = TRAINING.astype(object).mask(TRAINING.isna(), MISSING)
    assert UChooClassifier().fit(Events.from_frame(spelt, "class")).to_text() == UChooClassifier().fit(ROWS).to_text()


def test_rules_about_gaps_are_typed_saved_and_weighed(tmp_path):
    (path := tmp_path / "rules.csv").write_text(
        "income,home,class,weight\n{missing},,bad,inf\n"
        "{>2500},{own or missing},good,inf\n{<400 or Missing},rent,bad,5\n"
    )
    rules = read_events(path, target="class", weight="weight")
    assert rules.to_frame()["income"].tolist() == [MISSING, above(2500), below(400) | MISSING]
    rules.save(path)
    assert read_events(path, target="class", weight="weight") == rules
    checked = UChooClassifier().fit(ROWS, rules=rules).check_rules(rules, NEW)
    assert checked["rule"].tolist()[:2] == [
        "income is missing → bad",
        "income > 2500 and home = own (or missing) → good",
    ]
    assert checked["obeyed"].tolist()[:2] == [1, 1] and checked["covered"][0] == NEW["income"].isna().sum()
    with pytest.raises(ValueError, match="overlap and disagree"):
        UChooClassifier().fit(ROWS, rules=rules_of(rule(income=MISSING), rule("good", income=above(2500) | MISSING)))


@pytest.mark.parametrize("seed", range(12))
def test_the_leaves_of_a_crisp_tree_give_it_back_gaps_and_all(seed, tmp_path):
    tree, new = UChooClassifier.crisp().fit(Events.from_frame(with_gaps(1500, seed), "class")), with_gaps(1000, 99)
    tree.to_events().save(tmp_path / "leaves.csv")
    leaves = read_events(tmp_path / "leaves.csv", target="class", weight="weight")
    for rules in (tree.to_events(), leaves):
        again = UChooClassifier.crisp().fit(rules.with_weights(np.inf))
        seen = new[(new["income"].isna()) | new["income"].between(500, 2500)].query("not debt > 12")
        assert again.n_leaves_ == tree.n_leaves_ and (again.predict(seen) == tree.predict(seen)).all()


def test_firm_rules_may_touch_but_not_clash():
    touching = rules_of(rule(age=above(50)), rule("good", age=between(30, 50)))
    model = UChooClassifier().fit(ROWS, rules=touching)
    assert model.predict(X[:3].assign(age=[30, 50, 50.0001])).tolist() == ["good", "good", "bad"]
    with pytest.raises(ValueError, match=r"row 0 \(age > 50 → bad\) and row 2 \(home = own → good\) overlap"):
        UChooClassifier().fit(ROWS, rules=rules_of(rule(age=above(50)), rule(late=1), rule("good", home="own")))


def test_limits_hold_together_with_rules_or_are_refused():
    firm = rules_of(rule(age=between(30, 40), home="rent"))
    for leaves in (4, 5, 9):
        model = UChooClassifier.crisp(leaves).fit(ROWS, rules=firm)
        assert model.n_leaves_ <= leaves and model.check_rules(firm, X)["obeyed"].item() == 1
    assert UChooClassifier(max_depth=4).fit(ROWS, rules=firm).depth_ == 4
    for limit in ({"max_leaves": 3}, {"max_depth": 2}):
        with pytest.raises(ValueError, match=f"row 0 need.* {next(iter(limit))}="):
            UChooClassifier(**limit).fit(ROWS, rules=firm)
    with pytest.warns(RuleWarning, match="max_leaves=3"):
        assert UChooClassifier.crisp(3).fit(ROWS, rules=firm.with_weights(900)).n_leaves_ <= 3


def test_monotony_holds_with_rules():
    model = UChooClassifier(monotonic_cst={"debt": -1})
    model.fit(ROWS, rules=rules_of(rule(debt=above(6), late=1), rule(weight=5000, debt=between(1, 2), home="own")))
    good = np.array([model.predict_proba(X[:200].assign(debt=debt))[:, 1] for debt in np.arange(0, 12, 0.25)])
    assert (np.diff(good, axis=0) <= 1e-12).all() and set(model.predict(X.assign(debt=7, late=1))) == {"bad"}
    with pytest.raises(ValueError, match="row 0 goes against monotonic_cst"):
        model.fit(ROWS, rules=rules_of(rule(debt=below(2))))


@learners
def test_true_rules_help(learner):
    name = "default" if learner is UChooClassifier else "crisp()"
    found = [row for seed in range(3) for row in true_rules(loans(500, seed), loans(1500, 50 + seed), name)]
    errors = pd.DataFrame(found)[["Rules", "Rows", "Both"]].mean()
    assert errors["Both"] < min(errors["Rules"], errors["Rows"])


def test_rules_alone_give_their_tree_back_and_an_exception_wins():
    tree = UChooClassifier.paper().fit(Events.from_frame(TRAINING.dropna(), "class"))
    again, cases = UChooClassifier().fit(tree.to_events()), TRAINING.dropna()
    assert (again.predict(cases) == tree.predict(cases)).all() and again.n_leaves_ < 1.3 * tree.n_leaves_
    broad, narrow = rule("good", 30, age=between(0, 100), late=ANY), rule("bad", 30, age=between(30, 40), late=1)
    cases = pd.DataFrame({"age": [29, 30, 40, 40, 41], "late": [1, 1, 1, 0, 1]})
    said = UChooClassifier().fit(rules_of(broad, narrow, rule("good", 1, late=0, age=ANY))).predict(cases)
    assert said.tolist() == ["good", "bad", "bad", "good", "good"]


@pytest.mark.parametrize("rows", [ROWS, None])
def test_a_hundred_tangled_rules_cost_no_more_than_their_rows(rows, monkeypatch):
    sizes, learn = [], learning.learn
    monkeypatch.setattr(
        learning, "learn", lambda problem, **rest: sizes.append(len(problem.items)) or learn(problem, **rest)
    )
    rules = rules_of(*(against_the_data(cells, 10) for cells in regions(100, most=0.1)))
    with pytest.warns(RuleWarning, match="too many"):
        model = UChooClassifier().fit(ROWS, rules=rules) if rows else UChooClassifier().fit(ROWS[:0], rules=rules)
    assert len(sizes) == 1 and sizes[0] <= 2 * len(ROWS) and model.check_rules(rules, X)["obeyed"].mean() > 0.5


@learners
def test_an_estimate_has_no_slivers(learner):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"pulse": rng.uniform(50, 90, 2000), "flag": rng.integers(0, 2, 2000), "class": "well"})
    estimate = {"pulse": about(70, 3), "flag": about(0.5, 0.3), "class": "ill", "weight": 5000}
    events = Events.from_frame(pd.concat([rows.assign(weight=1), pd.DataFrame([estimate])]), "class", weight="weight")
    model, cases = learner().fit(events), pd.DataFrame({"pulse": np.linspace(65, 75, 999), "flag": 1})
    assert not is_rule(events).any() and set(model.predict(cases)) == {"ill"} and not slivers(model, rows)


def test_the_published_presets_keep_equal_shares():
    opinion = sheet([rule(weight=40, age=between(61, 70))], ROWS, fill=True)[:1]
    rows = ROWS[:60]
    joined = Events.concat([rows, opinion])
    for learner in (UChooClassifier.paper, UChooClassifier.c45):
        text = learner().fit(Events.from_frame(joined.expand(), "class", weight="weight")).to_text()
        assert learner().fit(joined).to_text() == learner().fit(rows, rules=opinion).to_text() == text


def test_observations_with_a_range_or_without_a_column_are_no_rules():
    old = Events.from_frame(TRAINING[["home", "late", "class"]], "class")
    censored = Events.from_frame(TRAINING[:50].assign(age=between(20, 29)), "class").with_weights(3)
    assert not is_rule(Events.concat([ROWS, censored, Events.from_frame(TRAINING.drop(columns="debt"), "class")])).any()
    assert not is_rule(Events.concat([ROWS, old])).any()


def test_a_weight_is_worth_its_repeats_and_is_all_in_the_tree():
    for weight in (30, 900):
        once = rules_of(rule(weight=weight, age=above(50), home="own"))
        model, repeated = UChooClassifier().fit(ROWS, rules=once), once[[0, 0, 0]].with_weights(weight / 3)
        assert_allclose(UChooClassifier().fit(ROWS, rules=repeated).predict_proba(X), model.predict_proba(X))
        assert model.leaves()["weight"].sum() == pytest.approx(len(ROWS) + weight)


def test_dates_grades_arrays_and_new_classes():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=90), "class": "good"})
    frame["grade"] = pd.Categorical(list("ABCDE") * 18, ordered=True)
    rules = rules_of(rule("audit", day=above(pd.Timestamp("2024-03-01")), grade={"B": 1, "D": 1}))
    said = UChooClassifier().fit(Events.from_frame(frame, "class"), rules=rules).predict(frame)
    assert ((said == "audit") == ((frame["day"] > "2024-03-01") & frame["grade"].isin(["B", "D"]))).all()
    values, labels = np.arange(40.0).reshape(20, 2), np.arange(20, dtype=np.int8) // 10 + 1
    model = UChooClassifier().fit(values, labels, rules=rules_of(rule(0, x1=below(4))))
    assert model.predict(values[[0, 5, 15]]).tolist() == [0, 1, 2] and not hasattr(model, "feature_names_in_")


def test_check_rules():
    rules = rules_of(rule(weight=1, age=above(50)), rule({"bad": 1, "good": 3}, 9000, late=1), rule(weight=5, age=99))
    model = UChooClassifier().fit(ROWS, rules=rules)
    table, old = model.check_rules(rules, X, NEW["class"]), X["age"] > 50
    assert table["rule"].tolist() == ["age > 50 → bad", "late = 1 → good 75%, bad 25%", "age = 99 → bad"]
    assert table["covered"].tolist() == [old.sum(), X["late"].sum(), 0]
    assert_allclose(table["obeyed"], [np.mean(model.predict(X[old]) == "bad"), 1, np.nan])
    assert table["correct"][0] == pytest.approx(np.mean(NEW["class"][old] == "bad"))
    assert "correct" not in model.check_rules(rules, X) and "age > 50" in "".join(overruled(table))
    assert len(overruled(table)) == 1
    assert (
        model.check_rules(rules, Events.concat([ROWS.with_weights(2), rules]))["covered"][1]
        == 2 * TRAINING["late"].sum()
    )


@pytest.mark.parametrize(
    ("heading", "cell", "kind", "message"),
    [
        ("aeg", "{>50}", ValueError, "no column 'aeg'.*'age'"),
        ("home", "Rent", ValueError, "the data writes 'rent'"),
        ("age", "old", ValueError, "'age' holds numbers"),
        ("home", "{1..2}", ValueError, "holds none of the outcomes"),
        ("age", "{60..50}", ValueError, "backwards"),
        ("home", "boat", RuleWarning, "names home = 'boat', which no row has"),
        ("age", "{>90}", RuleWarning, r"\(age > 90 → bad\) covers no row"),
    ],
)
def test_a_faulty_rule_is_named_by_its_line(heading, cell, kind, message, tmp_path):
    (path := tmp_path / "rules.csv").write_text(f"late,{heading},class,weight\n1,,bad,5\n,{cell},bad,5\n")
    with (pytest.warns if kind is RuleWarning else pytest.raises)(kind, match=f"line 3.*{message}"):
        UChooClassifier().fit(ROWS, rules=read_events(path, target="class", weight="weight", blank="any"))


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::uchoo_nb.data.encoding.NewOutcomesWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_sheet_gives_a_sound_tree_in_which_the_firm_rules_hold(seed, tmp_path):
    rng, learner = np.random.default_rng(seed), [UChooClassifier, partial(UChooClassifier.crisp, 40)][seed % 2]
    odd = [{}, {"home": dict.fromkeys(["own", "rent", "parents", "other"], 1)}, {"debt": between(-1e308, 1e308)}]
    odd += [{"late": between(0, 1)}, {"income": above(0)}, {"age": between(30.2, 30.4)}, {"home": "boat", "late": 0}]
    firm = [regions(1, seed)[0], odd[seed % 7]][: seed % 3]
    soft = [*regions(2, 50 + seed), odd[rng.integers(7)], odd[rng.integers(7)]]
    answers = ["bad", "good", {"bad": 1, "good": 1}, {"bad": 1, "audit": 2}]
    written = [rule(answers[rng.integers(4)], 10 ** rng.uniform(-2, 6), **cells) for cells in soft]
    rules = rules_of(*written, *(rule(**cells) for cells in firm))
    for rows in (ROWS[:400], ROWS[:3], ROWS[:0]):
        model = learner().fit(rows, rules=rules)
        model.save(tmp_path / "model.json")
        assert_allclose(load_model(tmp_path / "model.json").predict_proba(X[:500]), model.predict_proba(X[:500]))
        assert all(
            set(model.predict(X[covers(cells, X)].head(500))) == {"bad"} for cells in firm if covers(cells, X).any()
        )
        assert not (seed % 2 and loose_ends(model.fitted_))
