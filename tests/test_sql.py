"""The query equals `decide` in real SQLite, DuckDB and PostgreSQL."""

# ruff: noqa: F811 (imported fixtures)

import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import pytest
from database_fixtures import postgres, run  # noqa: F401
from made_up_trees import GRADED, made_up_model, made_up_rows, plain_ends

from benchmarks.databases import disagreements, in_sqlite
from uchoo_nb import UChooClassifier, load_dataset
from uchoo_nb.model.export.sql_values import number

LEARNERS = [UChooClassifier, UChooClassifier.paper, UChooClassifier.c45, UChooClassifier.crisp]


BOTH_FORMS = LEARNERS[2:]


def assert_agrees(run, model, X, table="cases", **options):
    rows = run(X.assign(key=range(len(X))), table, model.to_sql(table, "key", **options))
    assert disagreements(rows, model.decide(X, **options)) == 0
    return rows


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"leaf_filter": 0.02},
        {"leaf_filter": 1},
        {"min_confidence": 0.5},
        {"pos_label": "<b>yes</b>", "threshold": 0},
        {"pos_label": "합격", "threshold": 1},
        {"pos_label": "it's", "threshold": 0.25, "leaf_filter": 0.01, "min_confidence": 0.3},
    ],
    ids=str,
)
def test_every_option_with_awkward_names_nulls_and_unseen_outcomes(run, options):
    for seed, kind in enumerate([{}, {"gaps": 0.5}, {"crisp": True}]):
        model = made_up_model(30, seed=seed, schema=GRADED, **kind)
        assert_agrees(run, model, made_up_rows(model.fitted_, 200, seed=seed), **options)


@pytest.mark.parametrize(("leaves", "chain"), [(1, False), (1000, False), (201, True)])
def test_one_leaf_a_thousand_and_two_hundred_deep(run, leaves, chain):
    model = made_up_model(leaves, chain=chain)
    X = made_up_rows(model.fitted_, 150)
    assert model.n_leaves_ >= leaves and (model.depth_ == 200 or not chain)
    rows = assert_agrees(run, model, X, leaf_filter=0.001)
    ends = [plain_ends(model.fitted_, row) for row in X.to_dict("records")]
    wanted = [sum(mass * model.fitted_.tree.proba[node] for node, mass in row.items()).max() for row in ends]
    np.testing.assert_allclose([row[2] for row in rows], wanted, atol=1e-12)


def test_the_comparison_notices_a_different_answer():
    model = made_up_model(30)
    X = made_up_rows(model.fitted_, 100).assign(key=range(100))
    assert disagreements(in_sqlite(X, "t", model.to_sql("t", "key")), model.decide(X, min_confidence=0.5)) > 0


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", ["wine", "tic-tac-toe"])
def test_fitted_trees(run, learner, name):
    events = load_dataset(name)
    X = events.to_frame()[events.attributes]
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    assert_agrees(run, learner().fit(events[::2]), X, leaf_filter=0.02)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "pair",
    [
        (0, 1e-9),
        (1700000000, 1700000001),
        (0.1 + 0.2, np.nextafter(0.1 + 0.2, 1)),
        (-1e300, 1e300),
        pd.to_datetime(["2024-02-29 23:59:59.999998", "2024-02-29 23:59:59.999999"]),
        pd.to_datetime(["1970-01-01 00:00:01.100001", "1970-01-01 00:00:01.100002"]),
        pd.to_datetime(["1969-12-31 23:59:58.100001", "1969-12-31 23:59:58.100002"]),
        pd.to_datetime(["2024-03-01 05:00", "2024-03-01 05:01"]).tz_localize("Asia/Kolkata"),
        pd.to_datetime(["1850-03-01", "2100-03-01"]),
    ],
    ids=lambda pair: str(pair[0]),
)
def test_close_values_and_dates(run, learner, pair):
    X, y = pd.DataFrame({"x": pd.Series(pair).repeat(8)}), ["A"] * 8 + ["B"] * 8
    assert [row[1] for row in assert_agrees(run, learner().fit(X, y), X)] == y


@pytest.mark.parametrize(("y", "answer"), [("AAAAAABB", "A"), ("BBBBBBAA", "B")])
def test_null_follows_the_shares(run, y, answer):
    model = UChooClassifier.c45().fit(pd.DataFrame({"x": [1] * 6 + [2] * 2}), list(y))
    assert assert_agrees(run, model, pd.DataFrame({"x": [np.nan]})) == [(0, answer, 0.75)]


def test_a_leaf_of_seven_in_a_hundred_is_kept(run):
    X = pd.DataFrame({"x": ["a", "b"]})
    model = UChooClassifier.paper(purity=1).fit(X, ["A", "B"], sample_weight=[7, 93])
    assert assert_agrees(run, model, X, leaf_filter=0.07)[0][1] == "A"


@pytest.mark.parametrize("labels", [(False, True), (-1, 2**40), (1.0, 2.0), ("1", "2")])
def test_classes_keep_their_type(run, labels):
    X = pd.DataFrame({"x": [1.0, 2.0]})
    rows = assert_agrees(run, UChooClassifier.paper().fit(X, list(labels)), X)
    assert [row[1] for row in rows] == list(labels)


@pytest.mark.parametrize("table", ["order", 'a "b".c; DROP TABLE x --', "고객", "tree_cells", "TREE_WALK", "source"])
def test_any_table_name(run, table):
    model = made_up_model(5)
    assert_agrees(run, model, made_up_rows(model.fitted_, 20), table)


def test_keys_may_repeat_or_be_null_and_tables_be_empty(run):
    X = pd.DataFrame({"id": ["a", "a", None], "x": [1.0, 2.0, np.nan]})
    query = UChooClassifier.paper().fit(X[["x"]][:2], ["A", "B"]).to_sql("t", "id")
    assert run(X, "t", query) == [("a", "A", 1), ("a", "B", 1), (None, "A", 0.5)]
    assert run(X[:0], "t", query) == []


def test_an_absent_column_is_an_error_and_not_a_constant(run):
    query = UChooClassifier.paper().fit(pd.DataFrame({"colour": ["a", "b"]}), ["A", "B"]).to_sql("t", "id")
    with pytest.raises(Exception, match="colour"):
        run(pd.DataFrame({"id": [1]}), "t", query)


def test_constants_are_exact(run):
    rng = np.random.default_rng(0)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-40, 40, 3000)
    listed = ", ".join(f"(CAST({number(value)} AS DOUBLE PRECISION))" for value in values)
    assert [row[0] for row in run(pd.DataFrame({"x": [1]}), "t", f"VALUES {listed}")] == values.tolist()


def test_native_types_and_a_table_in_a_schema(postgres):
    X = pd.DataFrame({"x": [0.1, 0.2, 0.1, 0.1], "kind": list("aaba"), "day": pd.to_datetime([0, 0, 0, 9], unit="D")})
    model = UChooClassifier.paper().fit(X, list("ABCD"))
    setup = """CREATE SCHEMA s; CREATE TYPE letter AS ENUM ('a', 'z');
        CREATE TABLE s.t (id INTEGER, x DECIMAL(4, 2), kind letter, day DATE);
        INSERT INTO s.t VALUES (0, 0.1, 'a', '1970-01-10'), (1, 0.2, 'a', '1970-01-01'), (2, 0.1, 'z', NULL)"""
    wanted = model.decide(pd.concat([X.iloc[[3, 1]], X[:1].assign(kind="z", day=pd.NaT)]))
    with postgres.transaction(force_rollback=True), duckdb.connect() as duck:
        for connection in (postgres, duck):
            connection.execute(setup)
            assert disagreements(connection.execute(model.to_sql(("s", "t"), "id")).fetchall(), wanted) == 0


@pytest.mark.parametrize("learner", BOTH_FORMS)
def test_nan_and_empty_text_are_missing(learner):
    model = learner().fit(pd.DataFrame({"x": [1] * 20 + [2] * 60}), ["A"] * 20 + ["B"] * 60)
    query, wanted = model.to_sql("t", "id"), model.decide(pd.DataFrame({"x": [None, 10]}))
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        for connection, kind, gap in [(lite, "TEXT", ""), (duck, "DOUBLE", "NaN")]:
            connection.execute(f"CREATE TABLE t (id INTEGER, x {kind})")
            connection.execute(f"INSERT INTO t VALUES (0, '{gap}'), (1, '10')")
            assert disagreements(connection.execute(query).fetchall(), wanted) == 0


def test_sqlite_does_not_compare_every_row_with_every_other():
    model, steps = made_up_model(8), []
    for count in (500, 5000):
        with closing(sqlite3.connect(":memory:")) as connection:
            made_up_rows(model.fitted_, count).to_sql("t", connection, index_label="id")
            ticks = []
            connection.set_progress_handler(partial(ticks.append, None), 1000)
            connection.execute(model.to_sql("t", "id")).fetchall()
        steps.append(len(ticks))
    assert steps[1] < 13 * steps[0]


@pytest.mark.parametrize(
    ("table", "key", "options", "message"),
    [
        ("", "id", {}, "not empty"),
        ((), "id", {}, "not empty"),
        (None, "id", {}, "must be text"),
        ("t", 3, {}, "must be text"),
        ("t\0", "id", {}, "NUL"),
        ("t", "Prediction", {}, "cannot be called"),
        ("t", "id", {"columns": ["p(absent)"]}, "columns must be some of"),
        ("t", "id", {"columns": []}, "columns must be some of"),
        ("t", "leaf", {"columns": "leaf"}, "cannot be called"),
        ("t", "id", {"leaf_filter": -1}, "leaf_filter"),
        ("t", "id", {"threshold": 0.5, "pos_label": "absent"}, "absent"),
    ],
)
def test_refusals(table, key, options, message):
    with pytest.raises(ValueError, match=message):
        made_up_model(3).to_sql(table, key, **options)


def test_outcomes_of_other_types_match_or_are_refused(run):
    days, bins = pd.to_datetime(["2024-01-01", "2024-01-02"]), pd.cut([1, 9], [0, 5, np.inf])
    for outcomes, stored in [(days, days), (bins, bins.astype(str)), ([Decimal("0.5"), Decimal(2)], [0.5, 2.0])]:
        query = UChooClassifier.paper().fit(pd.DataFrame({"x": pd.Categorical(outcomes)}), ["A", "B"]).to_sql("t", "id")
        assert run(pd.DataFrame({"id": [0, 1], "x": stored}), "t", query) == [(0, "A", 1), (1, "B", 1)]
    for outcomes in ([b"a", b"b"], pd.to_timedelta([1, 2], unit="D")):
        with pytest.raises(ValueError, match="of 'x'"):
            UChooClassifier.paper().fit(pd.DataFrame({"x": pd.Categorical(outcomes)}), ["A", "B"]).to_sql("t", "id")


def test_one_class_and_options_that_nothing_reaches(run):
    X = pd.DataFrame({"x": [1.0, 2.0]})
    for y in (["A", "A"], ["A", "B"]):
        for option in ("threshold", "min_confidence", "leaf_filter"):
            assert_agrees(run, UChooClassifier.paper().fit(X, y), X, pos_label="A", **{option: np.inf})


def assert_agrees_as_fetched(connection, learner, kind, cells, *, learnt=None, setting="SELECT 1"):
    """Fit on the rows as a client gets them, with classes that take turns, and score the same table."""
    connection.execute(f"CREATE TABLE t (id INTEGER, x {kind})")
    connection.execute(f"INSERT INTO t VALUES {', '.join(f'({k}, {cell})' for k, cell in enumerate(cells))}")
    X = pd.DataFrame(connection.execute("SELECT x FROM t ORDER BY id").fetchall(), columns=["x"])
    rows = np.arange(learnt or len(cells)).repeat(30)
    model = learner().fit(X.iloc[rows], rows % 2)
    assert model.n_leaves_ > 1
    connection.execute(setting)
    assert disagreements(connection.execute(model.to_sql("t", "id")).fetchall(), model.decide(X)) == 0


@pytest.mark.parametrize("learner", BOTH_FORMS)
@pytest.mark.parametrize(
    ("kind", "cells", "learnt"),
    [("char(5)", ["'ab'", "'c'", "'abcde'", "'z'", "NULL"], 3), ("real", ["0.1", "0.3", "0.5", "0.2", "0.4"], 3)],
)
def test_padded_text_and_single_precision(postgres, learner, kind, cells, learnt):
    with postgres.transaction(force_rollback=True), duckdb.connect() as duck:
        for connection in (postgres, duck):
            assert_agrees_as_fetched(connection, learner, kind, cells, learnt=learnt)


@pytest.mark.parametrize("learner", BOTH_FORMS)
@pytest.mark.parametrize(("collation", "twin"), [("NOCASE", "'A'"), ("RTRIM", "'a '")])
def test_sqlite_collations(learner, collation, twin):
    with closing(sqlite3.connect(":memory:")) as connection:
        assert_agrees_as_fetched(connection, learner, f"TEXT COLLATE {collation}", ["'a'", twin, "'b'", "'B'"])


@pytest.mark.parametrize("learner", [UChooClassifier, *BOTH_FORMS])
@pytest.mark.parametrize("style", ["SQL, DMY", "SQL, MDY", "German", "Postgres, MDY"])
def test_any_date_style(postgres, learner, style):
    days = ["'2024-02-03'", "'2024-03-02'", "'2024-03-03'"]
    times = ["'2024-02-03 23:59:59.25+00'", "'2024-02-03 23:59:59.75+00'", "'2024-02-04 00:00:01+00'"]
    setting = f"SET LOCAL DateStyle = '{style}'; SET LOCAL TimeZone = 'Asia/Kolkata'"
    for kind, cells in [("date", days), ("timestamp", times), ("timestamptz", times)]:
        with postgres.transaction(force_rollback=True):
            assert_agrees_as_fetched(postgres, learner, kind, cells, setting=setting)


@pytest.mark.parametrize("learner", LEARNERS)
def test_extreme_values_agree_or_are_refused(learner):
    refused = []
    for power in (-323, -310, -300, -279, -200, 200, 300, 303, 307):
        X = pd.DataFrame({"x": np.repeat(np.array([1.1, 2.3, 3.7, 7.9]) * 10.0**power, 12)})
        model = learner().fit(X, np.repeat(list("ABAB"), 12))
        try:
            assert_agrees(in_sqlite, model, X)
        except ValueError as error:
            assert "for SQL" in str(error)
            refused.append(power)
    assert set(refused) <= {-323, -310, -300, 307}


def test_a_crisp_tree_is_a_line_for_each_leaf_in_the_users_words(run):
    X = pd.DataFrame({"age": [20, 60, 60] * 30, "job": ["clerk", "clerk", "cook"] * 30})
    model = UChooClassifier.crisp().fit(X, ["bad", "good", "bad"] * 30)
    query = model.to_sql("t", "age")  # a key that is also tested
    assert query.count("\n    WHEN ") == 2 * model.n_leaves_ == 6 and query.count("\n") < 20
    assert '"age" <= 40' in query and "THEN 'good'" in query and "WITH" not in query
    assert [row[:2] for row in run(X[:3], "t", query)] == [(20, "bad"), (60, "good"), (60, "bad")]
