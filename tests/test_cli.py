"""The `uchoo` command, as a user calls it."""

import csv
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from uchoo_nb import Events, UChooClassifier, load_dataset, load_model, read_events, summarize
from uchoo_nb.cli import main
from uchoo_nb.cli.options import LEARNER, flag
from uchoo_nb.cli.terminal import working
from uchoo_nb.data.datasets import DATASETS

START = "from uchoo_nb.cli import main; main()"


def uchoo(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def in_a_process(code, *words, **environment):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment
    return subprocess.run([sys.executable, "-c", code, *words], capture_output=True, env=environment)


@pytest.fixture(autouse=True)
def exams(tmp_path, monkeypatch):
    """A made-up table in the working folder, and a model of it."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(200), "name": [f"n{k}" for k in range(200)], "hours": rng.random(200).round(2)})
    frame["날씨"] = rng.choice(["맑음", "=1+1", "007"], 200)
    frame["결과"] = np.where((frame["hours"] > 0.5) ^ (rng.random(200) < 0.05), "합격", "불합격")
    frame.to_csv("exams.csv", index=False)
    uchoo("fit", "exams.csv", "-o", "model.json")
    return frame


def test_help_imports_no_heavy_library():
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {START}"
    run = in_a_process(code, "report", "--help")
    assert b"--preset" in run.stdout and not {b"numpy", b"pandas", b"pyarrow", b"numba"} & set(run.stdout.split())


def test_each_parameter_of_the_learner_is_an_option():
    changes = {"purity": 0.8, "min_leaf_weight": 3, "max_depth": 4, "criterion": "c45", "confidence_factor": 0.1}
    changes |= {"leaf_cost": 2, "smoothing": 1, "softness": 0.5, "class_weight": "balanced", "n_jobs": 1}
    changes |= {"max_leaves": 5, "missing": "spread", "weight_kind": "counts"}
    parameters = set(UChooClassifier().get_params()) - {"categorical", "options"}
    assert {*changes, "group_outcomes", "costs", "monotonic_cst"} == set(LEARNER) == parameters
    words = [word for name, value in changes.items() for word in (flag(name), value)]
    uchoo("fit", "weather", "-o", "m.json", "--no-group-outcomes", *words)
    assert load_model("m.json").get_params() == UChooClassifier(group_outcomes=False, **changes).get_params()


@pytest.mark.parametrize(
    ("words", "model"),
    [
        ([], UChooClassifier()),
        (["--preset", "paper"], UChooClassifier.paper()),
        (["--preset", "c45", "--confidence-factor", "none"], UChooClassifier.c45(confidence_factor=None)),
        (["--preset", "crisp", "--max-leaves", 3], UChooClassifier.crisp(3)),
        (["--preset", "paper", "--leaf-cost", "auto"], UChooClassifier.paper(leaf_cost="auto")),
        (
            ["--costs", "합격=5", "--referral-cost", 0.2],
            UChooClassifier(costs={"합격": 5}, options={"referral_cost": 0.2}),
        ),
        (["--costs", "합격=5", "--costs", "불합격=2"], UChooClassifier(costs={"합격": 5, "불합격": 2})),
        (["--monotonic-cst", "hours=1"], UChooClassifier(monotonic_cst={"hours": 1})),
        (["--class-weight", "합격=3"], UChooClassifier(class_weight={"합격": 3})),
    ],
)
def test_fit_equals_the_library(words, model):
    said = uchoo("fit", "exams.csv", "-o", "m.json", *words).stdout
    assert "Set aside 'id'" in said and "Set aside 'name'" in said
    model.fit(read_events("exams.csv", ignore=["id", "name"]))
    assert uchoo("rules", "m.json").stdout == model.to_text() + "\n"
    assert load_model("m.json").get_params() == model.get_params()


@pytest.mark.parametrize(
    ("name", "values", "is_kept"),
    [
        *((name, range(1, 41), False) for name in ("Idx", "X", "serial", "编号")),
        ("t", range(5000, 5080, 2), False),
        ("t", range(1981, 2021), True),
        ("t", range(21, 61), True),
        ("age", range(1, 41), True),
        ("t", [k * k for k in range(40)], True),
        ("t", [f"t{k}" for k in range(40)], False),
    ],
)
def test_identifiers_are_known_by_their_values(name, values, is_kept):
    pd.DataFrame({name: values, "x": [1, 2] * 20, "y": ["a"] * 20 + ["b"] * 20}).to_csv("t.csv", index=False)
    assert ("Set aside" not in uchoo("fit", "t.csv", "-o", "m.json").stdout) == is_kept
    assert (name in load_model("m.json").feature_names_in_) == is_kept
    uchoo("fit", "t.csv", "-o", "m.json", "--keep", name)
    assert name in load_model("m.json").feature_names_in_


def test_fit_mentions_a_column_that_gives_the_class_away(exams):
    exams.assign(letter=exams["결과"] + " sent").to_csv("t.csv", index=False)
    assert "To check" not in uchoo("fit", "titanic", "-o", "m.json").stdout
    assert "letter" in uchoo("fit", "t.csv", "--target", "결과", "-o", "m.json").stdout.partition("To check")[2]


def test_ordered_outcomes_and_gaps_reach_the_rules():
    grades = ["low", "fair", "1,000", "top", None] * 20
    pd.DataFrame({"grade": grades, "y": list("aabbb") * 20}).to_csv("t.csv", index=False)
    uchoo("fit", "t.csv", "-o", "m.json", "--preset", "crisp", "--ordered", 'grade=low,fair,"1,000",top')
    first, second = uchoo("rules", "m.json").stdout.splitlines()
    assert first.startswith("grade <= fair") and second.startswith("grade > fair") and "missing" in second
    uchoo("summarize", "t.csv", "-o", "old.csv", "--ordered", 'grade=low,fair,"1,000",top')
    uchoo("summarize", "t.csv", "-o", "plain.csv")
    for words in (
        ["refine", "m.json"],
        ["refine", "m.json", "--summary", "plain.csv"],
        ["refine", "m.json", "--summary", "old.csv"],
        ["fit", "--summary", "old.csv"],
    ):
        uchoo(*words, "t.csv", "-o", "new.json")
        assert uchoo("rules", "new.json").stdout.startswith("grade <= fair"), words


def test_a_surveys_weights_must_be_named_as_such(exams):
    exams.assign(w=np.random.default_rng(0).integers(2000, 9000, 200)).to_csv("t.csv", index=False)
    assert "--weight-kind relative" in uchoo("fit", "t.csv", "--weight", "w", "-o", "m.json", status=2).stderr
    uchoo("fit", "t.csv", "--weight", "w", "--weight-kind", "relative", "-o", "m.json")
    assert 150 < load_model("m.json").leaves()["weight"].sum() < 200
    words = ["--weight", "w", "--weight-kind", "relative", "--max-error", 0.3, "--json"]
    scores = json.loads(uchoo("evaluate", "m.json", "t.csv", *words).stdout)
    assert np.ptp(scores["intervals"]["error"]) > 0.04 and scores["certificate"]["rows"] < 200


def test_stored_options_hold_until_others_are_given():
    uchoo("fit", "exams.csv", "-o", "m.json", "--pos-label", "합격", "--threshold", 0)

    def answers(*words):
        return set(pd.read_csv(io.StringIO(uchoo("predict", "m.json", "exams.csv", *words).stdout))["prediction"])

    assert answers() == {"합격"} and answers("--threshold", "none") == answers("--threshold", 0.5) == {"합격", "불합격"}
    assert json.loads(uchoo("evaluate", "m.json", "exams.csv", "--json").stdout)["recall"] == 1


def test_reasons_are_the_greatest_contributions():
    iris = load_dataset("iris")
    X = iris.to_frame()[iris.attributes]
    X.mask(np.random.default_rng(0).random(X.shape) < 0.1).to_csv("t.csv", index=False)
    (model := UChooClassifier.paper(purity=1).fit(iris).with_options(min_confidence=0.9)).save("m.json")
    out = pd.read_csv(io.StringIO(uchoo("predict", "m.json", "t.csv", "--reasons", 3).stdout))
    assert out.columns[-3:].tolist() == ["reason 1", "reason 2", "reason 3"] and not out["answered"].all()
    for (_, row), (_, parts) in zip(out.iterrows(), model.contributions(out[list(X)]).iterrows(), strict=True):
        best = parts[(parts > 0.0005) & row["answered"]].sort_values(ascending=False, kind="stable")[:3]
        cells = {name: "is missing" if np.isnan(row[name]) else f"= {row[name]:g}" for name in best.index}
        assert row.iloc[-3:].dropna().tolist() == [f"{name} {cells[name]} (+{part:.3f})" for name, part in best.items()]


def test_predict_writes_the_input_beside_the_decisions(exams):
    printed = uchoo("predict", "model.json", "exams.csv", "--min-confidence", 0.9).stdout
    uchoo("predict", "model.json", "exams.csv", "--min-confidence", 0.9, "-o", "out.csv")
    assert Path("out.csv").read_text("utf-8") == "\ufeff" + printed
    out, expected = pd.read_csv("out.csv"), load_model("model.json").decide(exams, min_confidence=0.9)
    assert out.columns.tolist() == [*exams, *expected]
    assert out["prediction"].fillna("").tolist() == expected["prediction"].astype(object).fillna("").tolist()
    np.testing.assert_allclose(out["confidence"], expected["confidence"], rtol=1e-12)
    assert set(out["날씨"]) == {"맑음", "'=1+1", "007"}


def test_predict_keeps_formulas_as_text_and_numbers_as_numbers():
    notes = ["=A1", "+A1", "-A1", "@A1", " =A1", "-1-A1", "-5", "-1.5e3", "-", "a;=A1"]
    pd.DataFrame({"=x": notes, "prediction": "old", "hours": -1, "날씨": "비"}).to_csv("new.csv", index=False)
    result = uchoo("predict", "model.json", "new.csv")
    head, *rows = csv.reader(io.StringIO(result.stdout))
    assert head[:5] == ["'=x", "prediction (input)", "hours", "날씨", "prediction"]
    assert [row[0] for row in rows] == ["'" + note for note in notes[:6]] + notes[6:]
    assert {row[2] for row in rows} == {"-1"} and '"a;=A1"' in result.stdout and "'비'" in result.stderr


def test_evaluate(exams):
    words = ["evaluate", "model.json", "exams.csv", "--pos-label", "합격", "--max-error", 0.2]
    scores, right = json.loads(uchoo(*words, "--json").stdout), load_model("model.json").predict(exams) == exams["결과"]
    assert scores["accuracy"] == pytest.approx(right.mean())
    assert scores["recall"] == pytest.approx(right[exams["결과"] == "합격"].mean())
    assert scores["confusion"]["합격"]["불합격"] == (~right & (exams["결과"] == "불합격")).sum()
    assert f"--min-confidence {scores['certificate']['min_confidence']}" in uchoo(*words).stdout
    assert scores["baseline"]["error"] == pytest.approx(exams["결과"].value_counts(normalize=True).min())
    assert scores["intervals"]["error"][0] < scores["error"] < scores["intervals"]["error"][1] and not scores["drift"]


def test_evaluate_with_costs_and_drift(exams):
    uchoo("fit", "exams.csv", "-o", "m.json", "--costs", "합격=5")
    (later := exams.assign(hours=exams["hours"] * 60)).to_csv("t.csv", index=False)
    scores, wrong = (
        json.loads(uchoo("evaluate", "m.json", "t.csv", "--json").stdout),
        load_model("m.json").predict(later) != exams["결과"],
    )
    assert scores["cost"] == pytest.approx((wrong * np.where(exams["결과"] == "합격", 5, 1)).mean())
    assert "hours" in scores["drift"][0] and scores["drift"][0] in uchoo("evaluate", "m.json", "t.csv").stdout


def test_a_printed_threshold_keeps_its_promise():
    said = uchoo("evaluate", "model.json", "exams.csv", "--pos-label", "합격", "--min-recall", 0.8).stdout
    words = said.split("predict with ")[1].split()[:2]
    assert (
        json.loads(uchoo("evaluate", "model.json", "exams.csv", "--pos-label", "합격", "--json", *words).stdout)[
            "recall"
        ]
        >= 0.8
    )


def test_a_certificate_that_hides_a_class_is_not_recommended():
    pd.DataFrame({"x": [0] * 900 + [1] * 100, "y": ["lives"] * 940 + ["dies"] * 60}).to_csv("t.csv", index=False)
    uchoo("fit", "t.csv", "-o", "m.json")
    assert "withholds too much of 'dies'" in uchoo("evaluate", "m.json", "t.csv", "--max-error", 0.02).stdout


def test_evaluate_never_scores_another_spelling_as_wrong(exams):
    exams.assign(결과=exams["결과"] + ".").to_csv("dotted.csv", index=False)
    result = CliRunner().invoke(main, ["evaluate", "model.json", "dotted.csv", "--json"])
    if result.exit_code:
        assert "'합격.'" in result.stderr and "'합격'" in result.stderr
    else:
        assert json.loads(result.stdout)["accuracy"] > 0.9


def test_evaluate_with_a_new_class_and_no_answers():
    Path("new.csv").write_text("hours,날씨,결과\n1,007,보류\n1,007,합격\n", "utf-8")
    scores = json.loads(uchoo("evaluate", "model.json", "new.csv", "--leaf-filter", 1, "--json").stdout)
    assert (scores["accuracy"], scores["coverage"], scores["withheld"]["보류"]) == (None, 0, 1)


def test_rules_in_each_format(exams):
    database = sqlite3.connect(":memory:")
    exams.to_sql("exams", database)
    query = uchoo("rules", "model.json", "--format", "sql", "--table", "exams").stdout
    answers = pd.read_sql(query, database).sort_values("id")["prediction"]
    database.close()
    assert answers.tolist() == load_model("model.json").predict(exams).tolist()
    table = uchoo("rules", "model.json", "--format", "table").stdout.partition("\n\n")[0].splitlines()[1:]
    leaves = load_model("model.json").leaves().sort_values("weight", ascending=False, kind="stable")
    assert [line.split("  ")[0] for line in table] == leaves["rule"].tolist()
    assert uchoo("rules", "model.json", "--format", "markdown").stdout.startswith("| condition | answer |")
    assert '"p(합격)"' in uchoo("rules", "model.json", "--format", "sql", "--columns", "leaf,p(합격)").stdout
    assert uchoo("rules", "model.json", "--format", "dot").stdout.startswith("digraph")
    uchoo("rules", "model.json", "--format", "svg", "-o", "tree.svg")
    assert "합격" in Path("tree.svg").read_text("utf-8")


def test_a_heavy_rule_outweighs_the_data(exams):
    Path("rules.csv").write_text("날씨,결과,weight\n007,합격,1000\n", "utf-8")
    uchoo("fit", "exams.csv", "--rules", "rules.csv", "-o", "m.json")
    ruled = pd.DataFrame({"hours": [0.0, None], "날씨": "007"})
    assert set(load_model("m.json").predict(ruled)) == {"합격"} != set(load_model("model.json").predict(ruled))


def test_an_overruled_rule_is_reported_and_a_firm_one_holds(exams):
    Path("rules.csv").write_text("hours,결과,weight\n{>0.9},불합격,inf\n{<0.3},합격,2\n", "utf-8")
    for words in (["fit", "-o", "m.json"], ["report", "--cv", 2]):
        said = uchoo(*words, "exams.csv", "--rules", "rules.csv").stdout
        assert "obeyed" in said and "overruled “hours < 0.3" in said and "overruled “hours > 0.9" not in said
    assert set(load_model("m.json").predict(exams[exams["hours"] > 0.9])) == {"불합격"}


def test_a_second_sheet_of_rules_is_not_dropped():
    assert "one file" in uchoo("fit", "iris", "-o", "m.json", "--rules", "a", "--rules", "b", status=2).stderr


def test_summaries(exams):
    exams = exams.rename(columns={"hours": "weight"})
    for name, rows in {"a": exams[:80], "b": exams[80:160], "new": exams[160:]}.items():
        rows.to_csv(f"{name}.csv", index=False)
    uchoo("summarize", "a.csv", "b.csv", "-o", "old.csv", "--min-weight", 8)
    old, new = (read_events(name, ignore=["id", "name"]) for name in ("a.csv", "new.csv"))
    summary = summarize(Events.concat([old, read_events("b.csv", ignore=["id", "name"])]), min_weight=8)
    uchoo("fit", "new.csv", "--summary", "old.csv", "-o", "m.json")
    uchoo("refine", "m.json", "new.csv", "--summary", "old.csv", "-o", "refined.json")
    wanted = UChooClassifier().fit(Events.concat([summary, new])).to_text()
    assert load_model("m.json").to_text() == load_model("refined.json").to_text() == wanted
    assert "160 older cases" in uchoo("report", "new.csv", "--summary", "old.csv", "--cv", 2).stdout
    assert "total weight 200" in uchoo("summarize", "new.csv", "--summary", "old.csv", "-o", "all.csv").stdout


def test_refine(exams):
    exams.assign(room=["a", "b"] * 100)[100:].iloc[:, ::-1].to_csv("more.csv", index=False)
    assert "'room'" in uchoo("refine", "model.json", "more.csv", "-o", "new.json", "--old-weight", 0.5).stdout
    expected = load_model("model.json").refine(read_events("more.csv", "결과", ignore=["id", "name"]), old_weight=0.5)
    assert load_model("new.json").to_text() == expected.to_text()


def test_report():
    said = uchoo("report", "titanic").stdout
    assert said.count("\n") < 40 and said.index("32.3%") < said.index("|   ")
    assert "2,201" in Path("report.html").read_text("utf-8")
    Path("tiny.csv").write_text("x;y\n1,5;0\n2,5;0\n3,5;1\n4,5;1\n")
    said = uchoo("report", "tiny.csv", "--pos-label", 1, "--preset", "paper", "-o", "tiny.html").stdout
    assert "decimal commas" in said and "4 folds" in said and Path("tiny.html").exists()


def test_a_split_by_time_holds_out_later_rows(exams):
    said = uchoo("report", "exams.csv", "--split", "id").stdout
    assert "rows by id were held out" in said and "Set aside 'id'" not in said and "id <" not in said


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report absent.csv", "absent.csv: there is no such file"),
        ("report .", "Is a directory"),
        ("report exams.csv --target hour", "nearest names are 'hours'"),
        ("report exams.csv --target hours", "'hours' is continuous"),
        ("report exams.csv --pos-label yes", "there is no class 'yes'"),
        ("report counts.csv", "--weight count"),
        ("report exams.csv -o ./exams.csv", "would be overwritten"),
        ("fit exams.csv -o absent/m.json", "no such folder"),
        ("fit exams.csv -o m.json --min-leaf-weight -1", "--min-leaf-weight must be"),
        ("fit exams.csv -o m.json --rules counts.csv", "counts.csv: the data and the rules need the same columns"),
        ("fit exams.csv -o m.json --encoding klingon", "no text encoding"),
        ("fit pair.names -o pair.data", "would be overwritten"),
        ("predict exams.csv exams.csv", "not a usable model file"),
        ("predict absent.json exams.csv", "absent.json: No such file"),
        ("predict model.json iris", "the model needs 'hours'"),
        ("predict model.json exams.csv -o model.json", "would be overwritten"),
        ("predict model.json exams.csv -o out.xlsx", "written as CSV"),
        ("predict model.json exams.csv --threshold 0.3", "--pos-label"),
        ("evaluate model.json exams.csv --target name", "but the model's are '불합격', '합격'"),
        ("evaluate model.json exams.csv --min-recall 0.9", "--pos-label"),
        ("rules model.json --key id", "does not apply"),
        ("rules model.json --format sql --columns leaves", "must be some of"),
        ("fit exams.csv -o m.json --costs 5", "such as bad=5"),
        ("fit exams.csv -o m.json --costs 합격=-1", "cost"),
        ("fit exams.csv -o m.json --costs yes=2", "there is no class 'yes'"),
        ("fit exams.csv -o m.json --costs 합격=2 --pos-label 합격 --threshold 0.2", "not both"),
        ("fit exams.csv -o m.json --max-leaves 0", "--max-leaves must be"),
        ("fit exams.csv -o m.json --monotonic-cst 날씨=1", "날씨"),
        ("fit exams.csv -o m.json --ordered 날씨", "such as grade=A,B,C"),
        ("fit exams.csv -o m.json --ordered 날씨=맑음,007", "=1+1"),
        ("fit exams.csv -o m.json --summary counts.csv", "no summary"),
        ("fit exams.csv -o m.json --keep nmae", "nearest names are 'name'"),
        ("report exams.csv --split day", "day"),
        ("summarize counts.csv exams.csv -o exams.csv", "would be overwritten"),
        ("refine model.json exams.csv -o model.json", "would be overwritten"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(line, message):
    Path("counts.csv").write_text("x,y,count\n1,a,5\n2,b,6\n")
    Path("pair.names").write_text("a, b.\nx: continuous.\n")
    Path("pair.data").write_text("1, a\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = uchoo(*line.split(), status=2)
    assert message in result.stderr and result.stderr.count("\n") == 1 and not result.stdout
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_leaves_the_old_model(monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    before = Path("model.json").read_bytes()
    monkeypatch.setattr(os, "fsync", interrupt)
    uchoo("fit", "weather", "-o", "model.json", status=130)
    assert Path("model.json").read_bytes() == before and len(list(Path().iterdir())) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_leaves_no_draft():
    code = f"import os, signal; os.fsync = lambda _: signal.raise_signal(signal.SIGTERM); {START}"
    assert in_a_process(code, "predict", "model.json", "exams.csv", "-o", "out.csv").returncode == 128 + signal.SIGTERM
    assert sorted(os.listdir()) == ["exams.csv", "model.json"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_is_an_error_even_without_a_buffer():
    code = f"""import os, resource
os.dup2(os.open("out.csv", os.O_WRONLY | os.O_CREAT), 1)
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
{START}"""
    run = in_a_process(code, "predict", "model.json", "exams.csv", PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    assert run.returncode == 2 and run.stderr.count(b"\n") == 1 and b"too large" in run.stderr


def test_korean_survives_an_ascii_locale():
    run = in_a_process(START, "rules", "model.json", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "불합격" in run.stdout.decode(), run.stderr


def test_progress_shows_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with working("Growing") as advance:
        advance(0.5)
        for _ in range(200):
            time.sleep(0.05 * ("50%" not in terminal.getvalue()))
    assert "Growing  50%" in terminal.getvalue()


def test_a_ctrl_c_that_gets_lost_still_stops_the_command():
    code = """
import contextlib, signal, time
from uchoo_nb.cli.terminal import prompt_stop
with prompt_stop():
    with contextlib.suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    time.sleep(30)
"""
    assert in_a_process(f"import signal; signal.signal(2, signal.default_int_handler)\n{code}").returncode == 130


@pytest.mark.filterwarnings("ignore::uchoo_nb.RuleWarning")
@pytest.mark.parametrize("name", DATASETS)
def test_every_bundled_set(name):
    events = load_dataset(name)
    uchoo("fit", name, "-o", "m.json")
    assert load_model("m.json").to_text() == UChooClassifier().fit(events).to_text()
    assert uchoo("predict", "m.json", name).stdout.count("\n") == len(events) + 1
    scores = json.loads(uchoo("evaluate", "m.json", name, "--json").stdout)
    assert scores["accuracy"] == pytest.approx(load_model("m.json").score(events))
