"""Input that has tripped other trees, through the estimator."""

import datetime
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import DataConversionWarning
from sklearn.model_selection import GridSearchCV, cross_val_score

from uchoo_nb import ANY, Events, UChooClassifier, above, below, between, load_dataset
from uchoo_nb.data.encoding import NewOutcomesWarning, query_cells
from uchoo_nb.data.masses import Attribute

LEARNERS = [UChooClassifier, UChooClassifier.paper, UChooClassifier.c45]
AB = ["A"] * 4 + ["B"] * 4
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=["default", "paper", "c45"])


def column(cells, dtype=None):
    return pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})


@pytest.fixture(scope="module")
def mixed():
    """A made-up table with every type of column, gaps in each, and a class that depends on all of them."""
    rng, size = np.random.default_rng(0), 300
    parts = rng.integers(0, 4, (size, 4))
    columns = {
        "size": parts[:, 0] * 1.5,
        "colour": np.array(["red", "green", "blue", "grey"])[parts[:, 1]],
        "used": parts[:, 2] > 1,
        "day": [datetime.date(2020, 1 + month, 1) for month in parts[:, 3]],
    }
    X = pd.DataFrame(columns).astype(object).mask(rng.random((size, 4)) < 0.1, None)
    return X, np.where((parts > 1).sum(axis=1) > 1, "B", "A")


def test_an_unseen_outcome_gets_its_parents_answer_and_is_withheld():
    model = UChooClassifier.paper().fit(column(["red"] * 4 + ["blue"] * 2), AB[:6])
    decision = model.decide(column(["green"])).iloc[0]
    assert (decision["prediction"], decision["confidence"], decision["leaf_share"]) == ("A", pytest.approx(2 / 3), 0)
    assert not model.decide(column(["green"]), leaf_filter=1e-9)["answered"].any()


@every_learner
def test_column_order_and_extra_columns_change_nothing(learner, mixed):
    X, y = mixed
    model = learner().fit(X, y)
    for other in (X.iloc[:, ::-1], X.assign(note=[[]] * len(X)), Events.from_frame(X.iloc[:, ::-1].assign(y=y), "y")):
        np.testing.assert_array_equal(model.predict_proba(other), model.predict_proba(X))
    with pytest.raises(ValueError, match="lacks the column 'colour'"):
        model.predict(X.rename(columns={"colour": "color"}))


def test_numeric_columns_are_matched_by_name_too():
    iris = load_dataset("iris")
    X, model = iris.to_frame(None).drop(columns="class"), UChooClassifier().fit(iris)
    for other in (
        X.iloc[:, ::-1],
        pl.from_pandas(X.iloc[:, ::-1]),
        X.assign(more=np.inf),
        X.to_numpy(),
        X.to_numpy().tolist(),
    ):
        np.testing.assert_array_equal(model.predict_proba(other), model.predict_proba(iris))


@every_learner
@pytest.mark.parametrize("rows", [1, 50])
def test_categories_are_matched_by_value(learner, rows):
    model = learner().fit(column(["ash"] * 4 + ["oak"] * 4, "category"), AB)
    for categories in (["oak"], ["oak", "ash"], ["elm", "oak"], [*map(str, range(2000)), "oak"]):
        assert set(model.predict(column(["oak"] * rows, pd.CategoricalDtype(categories)))) == {"B"}


@every_learner
def test_every_kind_of_missing_gives_one_tree(learner):
    cells = ["ash"] * 4 + ["oak"] * 3
    frames = [
        column([*cells, gap] * 3, dtype)
        for gap in (None, np.nan, pd.NA)
        for dtype in (object, "string", "string[pyarrow]", "category")
    ]
    models = [learner().fit(frame, AB * 3) for frame in frames]
    assert len({model.to_text() for model in models}) == 1 and models[0].n_leaves_ == 2
    assert len({models[0].predict_proba(frame).tobytes() for frame in frames}) == 1


@every_learner
def test_every_kind_of_table_gives_one_tree(learner, mixed):
    X, y = mixed
    typed = X.astype({"size": "Float64", "colour": "string", "used": "boolean", "day": "datetime64[ns]"})
    polars = pl.DataFrame(X.to_dict("list"))
    expected = learner().fit(X, y)
    assert (expected.feature_importances_ > 0).all()
    for table in (
        typed,
        typed.convert_dtypes(dtype_backend="pyarrow"),
        polars,
        pa.table(X),
        polars.cast({"colour": pl.Categorical}),
    ):
        assert learner().fit(table, pl.Series(y)).to_text() == expected.to_text()
        np.testing.assert_array_equal(expected.predict_proba(table), expected.predict_proba(X))
        one_by_one = np.vstack([expected.predict_proba(table[row : row + 1]) for row in range(40)])
        np.testing.assert_array_equal(one_by_one, expected.predict_proba(X)[:40])
    for table in (X.to_numpy(), X.to_numpy().tolist()):
        np.testing.assert_array_equal(learner().fit(table, y).predict_proba(table), expected.predict_proba(X))


@pytest.mark.parametrize("rows", [1, 50])
@pytest.mark.parametrize("dtype", [object, float, "string", "category", "Int64", "boolean", "datetime64[us]"])
def test_a_column_of_gaps_may_have_any_type(mixed, dtype, rows):
    X, y = mixed
    model, gaps = UChooClassifier.c45().fit(X, y), pd.Series([None] * rows, dtype=dtype)
    proba = model.predict_proba(pd.DataFrame(dict.fromkeys(X, gaps)))
    np.testing.assert_allclose(proba[:, 0], np.mean(y == "A"))
    with_gaps = UChooClassifier.c45().fit(X.assign(empty=pd.Series([None] * len(X), dtype=dtype)), y)
    for later in ("text", 1.5, ANY, between(1, 2)):
        np.testing.assert_allclose(with_gaps.predict_proba(X[:rows].assign(empty=later)), model.predict_proba(X[:rows]))


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("size", "large"),
        ("size", "3"),
        ("size", datetime.date(2020, 1, 1)),
        ("size", np.inf),
        ("colour", 3),
        ("colour", between(1, 2)),
        ("used", "True"),
        ("day", 3),
        ("day", "2020-01-01"),
        ("day", above(3)),
    ],
)
@pytest.mark.parametrize("rows", [3, 50])
def test_a_cell_of_the_wrong_type_is_named(mixed, name, cell, rows):
    X, y = mixed
    query = X[:rows].copy()
    query.loc[2, name] = cell
    with pytest.raises(ValueError, match=f"column '{name}', row 2"):
        UChooClassifier().fit(X, y).predict(query)


@every_learner
@pytest.mark.parametrize(
    "pair",
    [
        (0, 1e-9),
        (1700000000, 1700000001),
        (1.0, np.nextafter(1, 2)),
        (-1.7e308, 1.7e308),
        (pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-01 00:00:00.000001")),
    ],
)
def test_close_values_are_told_apart(learner, pair):
    X = column([pair[0]] * 4 + [pair[1]] * 4)
    model = learner().fit(X, AB)
    assert model.n_leaves_ == 2 and model.predict(X).tolist() == AB


@every_learner
def test_weights_count_as_rows(learner):
    weighted = learner().fit([[1], [2], [9]], ["A", "B", "C"], sample_weight=[5, 5, 0])
    repeated = learner().fit([[1]] * 5 + [[2]] * 5, ["A"] * 5 + ["B"] * 5)
    assert weighted.to_text() == repeated.to_text() and weighted.n_leaves_ == 2
    assert weighted.classes_.tolist() == ["A", "B"] and weighted.fitted_.schema == repeated.fitted_.schema


def test_sample_weight_multiplies_the_events_weights():
    titanic = load_dataset("titanic")
    doubled = UChooClassifier(weight_kind="counts").fit(titanic, sample_weight=np.full(len(titanic), 2))
    assert doubled.to_text() == UChooClassifier(weight_kind="counts").fit(Events.concat([titanic, titanic])).to_text()


def test_open_ranges_are_cut_at_their_bound():
    model = UChooClassifier.paper().fit(column([below(200), above(200), 20, 900]), list("ABAB"), [9, 9, 1, 1])
    assert model.predict(column([200, np.nextafter(200, 300), below(200), above(200)])).tolist() == list("ABAB")
    assert model.fitted_.tree.nodes["cut"][0] == 200


def test_any_in_a_query_ranges_over_the_training_values():
    model = UChooClassifier.paper().fit(column([0] * 4 + [10] * 4), AB)
    np.testing.assert_allclose(model.predict_proba(column([ANY, 1e6]))[0], [0.5, 0.5])


@pytest.mark.parametrize(
    ("y", "dtype"),
    [
        (np.array([7, 3], np.int8), np.int8),
        (pd.Series([7, 3], dtype="Int64"), np.int64),
        (pd.Series([True, False], dtype="boolean"), bool),
        (pd.Categorical([7, 3], [7, 3]), np.int64),
        (pl.Series([7, 3]), np.int64),
        ([7.0, 3.0], float),
        (["합격", "불합격"], object),
        ([{7: 1}, {3: 2, 7: 0}], np.int64),
        (pd.DataFrame({7: [1, 0], 3: [0, 1]}), np.int64),
    ],
)
def test_classes_are_sorted_and_keep_their_type(y, dtype):
    model = UChooClassifier.paper().fit([[0], [1]], y)
    assert model.classes_.dtype == model.predict([[0]]).dtype == dtype
    assert model.predict([[1], [0]]).tolist() == model.classes_.tolist() == sorted(model.classes_)


def test_three_ways_to_give_class_shares():
    X, shares = column([1, 2, 3, 4]), pd.DataFrame({"yes": [3, 4, 0, 1], "no": [1, 0, 4, 1]})
    cells = [*shares.to_dict("records")[:3], ANY]
    ways = [(X, shares), (X, pl.from_pandas(shares)), (X, cells), (Events.from_frame(X.assign(y=cells), "y"),)]
    for way in ways:
        model = UChooClassifier.paper(purity=1).fit(*way)
        np.testing.assert_allclose(model.predict_proba(X)[:, 1], [0.75, 1, 0, 0.5])
        assert model.score(*way) == pytest.approx((0.75 + 1 + 1 + 0.5) / 4)


@pytest.mark.parametrize("categorical", ["x0", ["x0"], [0], np.array([0]), np.array([True, False])])
def test_categorical_by_name_position_or_mask(categorical):
    X = np.array([[1, 0], [2, 0], [3, 0], [np.nan, 0]] * 4)
    for table in (X, pd.DataFrame(X, columns=["x0", "x1"])):
        model = UChooClassifier.paper(categorical=categorical).fit(table, list("ABAA") * 4)
        assert [attribute.outcomes for attribute in model.fitted_.schema] == [(1, 2, 3), None]
        assert model.predict(np.array([[2, 0], [3, 0]])).tolist() == ["B", "A"]


def test_long_codes_stay_distinct_as_categories():
    X = column([2**60] * 4 + [2**60 + 1] * 4)
    assert UChooClassifier(categorical=["x"]).fit(X, AB).predict(pd.concat([X, X])).tolist() == AB * 2


LONG = [2**53] * 4 + [2**53 + 1] * 4


@pytest.mark.parametrize(
    "X",
    [
        *(column(LONG, dtype) for dtype in ("int64", "uint64", "Int64", "int64[pyarrow]", object)),
        column(LONG).assign(z=0.5),
        np.array(LONG)[:, None],
        [[number, 0.5] for number in LONG],
        pl.DataFrame({"x": [*LONG[:7], None]}),
    ],
)
def test_whole_numbers_that_floats_would_merge_are_refused(X):
    with pytest.raises(ValueError, match=r"row 4: 9007199254740993 is too long.*categorical"):
        UChooClassifier().fit(X, AB)


def test_long_whole_numbers_that_stay_apart_are_numbers():
    X = column([10**18 + 1] * 4 + [10**18 + 10**9 + 1] * 4)
    assert UChooClassifier.paper().fit(X, AB).predict(X).tolist() == AB


def test_a_category_that_no_row_has_is_no_class():
    X, y = column(range(40)), pd.Series(pd.Categorical(["A"] * 20 + ["B"] * 20, ["B", "unused", "A"]))
    assert UChooClassifier().fit(X, y).classes_.tolist() == ["A", "B"]
    assert cross_val_score(UChooClassifier(), X, y, scoring="roc_auc", cv=2).min() > 0.5
    assert CalibratedClassifierCV(UChooClassifier(), cv=2).fit(X, y).predict_proba(X).shape == (40, 2)


def test_numbered_columns_are_matched_by_label_or_else_by_position():
    X = np.column_stack([np.arange(8.0), np.zeros(8)])
    numbered, named = (
        UChooClassifier.paper().fit(pd.DataFrame(X, columns=names), AB) for names in ([5, 3], ["a", "b"])
    )
    assert not hasattr(numbered, "feature_names_in_")
    for model in (numbered, named):
        for names in ([5, 3], [0, 1]):
            assert model.predict(pd.DataFrame(X, columns=names)).tolist() == AB
    assert numbered.predict(pd.DataFrame(X, columns=[5, 3])[[3, 5]]).tolist() == AB


@pytest.mark.parametrize(
    ("cells", "tested", "remark"),
    [
        (["Y"] * 6 + ["no"] * 4, [0], "'x' in 60% of the rows, such as 'Y'"),
        (["Y"] * 4 + ["M"] * 2 + ["no"] * 14, [0], "'x' in 30% of the rows, such as 'Y'"),
        (["Y"] * 6 + ["no"] * 4, [], None),
        (["yes", "no", "maybe"] * 10, [0], None),
        (["Y"], [0], None),
    ],
)
def test_a_recoded_column_gets_one_warning(cells, tested, remark):
    with warnings.catch_warnings(record=True, action="always") as heard:
        query_cells(column(cells), [Attribute("x", ("no", "yes"))], True, tested)
    assert [(one.category, remark in str(one.message)) for one in heard] == [(NewOutcomesWarning, True)] * bool(remark)


def test_one_column_of_labels_is_taken_with_a_warning():
    with pytest.warns(DataConversionWarning):
        model = UChooClassifier().fit(column(range(8)), pd.DataFrame({"grade": AB}))
    assert model.fitted_.target == "grade" and model.classes_.tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([[1], [2]], ["A", "B"], [2, -1], "'sample_weight', row 1: the weight is negative"),
        ([[1], [2]], ["A", "B"], [2, np.nan], "row 1: the weight is missing"),
        ([[1], [2]], ["A", "B"], [0, 0], "every weight is zero"),
        ([[1], [2]], ["A", "B"], [1], "each of the 2 rows"),
        ([[1], [2]], ["A"], None, "each of the 2 rows"),
        ([[1], [2]], "AB", None, "each of the 2 rows"),
        ([[1], [2]], np.eye(2), None, "frame"),
        ([[1], [2]], ["A", None], None, "row 1: the class is missing"),
        ([[1], [2]], [1, "1"], None, "wrong type"),
        ([[1], [2]], pd.Series([1, 2.5], name="price"), None, "'price', row 1: Unknown label type: continuous"),
        ([[1], [2]], None, None, "requires y"),
        ([[1, 2], [3, -np.inf]], ["A", "B"], [1, 0], "'x1', row 1: the value is infinite"),
        ([[1, 2], [3]], ["A", "B"], None, "rows of equal length"),
        ([1, 2], ["A", "B"], None, "Reshape"),
        ({"x": [1, 2]}, ["A", "B"], None, "not such a dict"),
        ([[ANY], [None]], ["A", "B"], None, "'x0', row 0: ANY has nothing to range over"),
        (sparse.eye_array(2), ["A", "B"], None, "sparse"),
        (np.empty((0, 2)), [], None, "0 sample"),
        (np.zeros((1001, 1)), range(1001), None, "limit is 1,000"),
    ],
)
def test_refusals(X, y, weights, message):
    with pytest.raises(ValueError, match=message):
        UChooClassifier().fit(X, y, weights)


@every_learner
def test_any_layout_of_an_array_gives_one_tree_and_is_left_alone(learner):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (60, 3)).astype(float)
    y, weights = X.sum(axis=1) > 12, rng.integers(1, 3, 60).astype(float)
    expected = learner().fit(X.copy(), y.copy(), weights.copy())
    layouts = [np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], np.ma.masked_invalid(X), X]
    for array in [*(X.astype(dtype) for dtype in ("f4", "u1", ">f8", object)), *layouts]:
        array.flags.writeable = y.flags.writeable = weights.flags.writeable = False
        np.testing.assert_array_equal(learner().fit(array, y, weights).predict_proba(array), expected.predict_proba(X))


def test_masked_values_are_missing():
    model = UChooClassifier.paper().fit(column([1] * 4 + [2] * 4), AB)
    assert model.predict_proba(np.ma.masked_equal([[-999], [1]], -999)).tolist() == [[0.5, 0.5], [1, 0]]


def test_no_rows_give_no_answers(mixed):
    X, y = mixed
    model = UChooClassifier().fit(X, y)
    assert model.predict_proba(X[:0]).shape == (0, 2) and len(model.decide(X[:0])) == 0


def test_a_fold_may_hold_the_only_text_among_numbers():
    events = Events.from_frame(column([1] * 4 + [2] * 4 + ["many"]).assign(y=[*AB, "B"]), "y")
    assert UChooClassifier.paper().fit(events[:8]).predict_proba(events[8:]).tolist() == [[0.5, 0.5]]


def test_scikit_learn_can_split_events():
    iris, model = load_dataset("iris"), UChooClassifier()
    X = iris.to_frame(None).drop(columns="class")
    assert cross_val_score(model, iris, iris.labels).tolist() == cross_val_score(model, X, iris.labels).tolist()
    assert GridSearchCV(model, {"max_depth": [1, 3]}).fit(iris, iris.labels).best_params_ == {"max_depth": 3}


@every_learner
def test_an_identifier_costs_no_rows_times_outcomes(learner):
    def peak(size):
        rng = np.random.default_rng(0)
        X = pd.DataFrame({"id": [f"id{i}" for i in range(size)], "x": rng.random(size)})
        tracemalloc.start()
        learner().fit(X, X["x"] + rng.random(size) > 1).predict(X)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    learner().fit(column(list("abababab")), AB).predict(column(["a"]))  # compiling takes memory too
    assert peak(20_000) < 20 * peak(2_000)
