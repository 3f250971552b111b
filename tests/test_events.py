"""Events against a plain twin that works on lists of Python cells, and their refusals."""

import copy
import datetime
import math
import pickle
import random
import tracemalloc
from collections import Counter
from decimal import Decimal
from itertools import product
from statistics import NormalDist

import numpy as np
import pandas as pd
import polars as pl
import pytest

from uchoo_nb import ANY, Events, about, above, below, between, load_dataset
from uchoo_nb.data.cells import UNASKED, Kind, Spread
from uchoo_nb.data.encoding import as_events, query_cells, training_set
from uchoo_nb.data.masses import UNSEEN, Attribute

SEEDS = range(25)


def events_of(target=None, **columns):
    return Events.from_frame(pd.DataFrame(columns), target, weight="w" if "w" in columns else None)


def random_frame(seed, size=8):
    """Its first row is plain and weighs something, so that `ANY` always has a range."""
    rng = random.Random(seed)

    def symbol(outcomes, missing=(None,)):
        return rng.choice([*outcomes, {name: rng.randint(1, 4) for name in rng.sample(outcomes, 2)}, ANY, *missing])

    def number():
        x, points = rng.randint(0, 20) / 2, rng.randint(2, 4)
        spreads = [between(x, x + rng.randint(0, 3), points), above(x, points), below(x, points), about(x, 1, points)]
        return rng.choice([x, x, {x: 1, x + 1: 2, 99: 0}, ANY, None, *spreads])

    rows = [[symbol("abcd"), number(), number(), symbol("PQR", ()), rng.choice([0, 1, 1, 2.5])] for _ in range(size)]
    return pd.DataFrame([["a", 1.0, 2.0, "P", 1], *rows], columns=["s", "x", "z", "y", "w"], dtype=object)


def plain_points(cell, values):
    """A cell as (point, mass) pairs, where `values` are its attribute's outcomes or hold the ends of its range."""
    if isinstance(cell, dict):
        return [(point, share / sum(cell.values())) for point, share in cell.items() if share]
    if not isinstance(cell, Spread):
        return [(cell, 1)]
    if values and isinstance(values[0], str):
        return [(outcome, 1 / len(set(values))) for outcome in set(values)]
    n, over, under = cell.points, math.nextafter(cell.first, math.inf), math.nextafter(cell.first, -math.inf)
    if cell.kind == Kind.ABOUT:
        return [(NormalDist(cell.first, cell.second).inv_cdf((i + 0.5) / n), 1 / n) for i in range(n)]
    ends = {Kind.ANY: values, Kind.BETWEEN: [cell.first, cell.second]}
    ends |= {Kind.ABOVE: [over, max([over, *values])], Kind.BELOW: [under, min([under, *values])]}
    low, high = min(ends[cell.kind]), max(ends[cell.kind])
    return [(point, 1 / n) for point in np.linspace(low, high, n)]


def plain_expand(frame):
    frame = frame[frame["w"] > 0]
    cells = frame.drop(columns="w")
    values = {
        name: [point for cell in column if cell is not ANY and cell is not None for point, _ in plain_points(cell, [])]
        for name, column in cells.items()
    }
    for (_, row), weight in zip(cells.iterrows(), frame["w"], strict=True):
        for combination in product(*(plain_points(cell, values[name]) for name, cell in row.items())):
            yield *(point for point, _ in combination), weight * math.prod(mass for _, mass in combination)


def totals(rows):
    weights = Counter()
    for *cells, weight in rows:
        weights[tuple(None if pd.isna(x) else x if isinstance(x, str) else round(float(x), 9) for x in cells)] += weight
    return dict(weights)


def rows_of(training):
    """The weighted rows that a `TrainingSet` stands for, with positions for outcomes."""

    def points(cells, i, j):
        if not cells.spread.size or (k := cells.spread[i, j]) < 0:
            return [(cells.values[i, j], 1)]
        point, mass = (array[cells.start[k] : cells.start[k + 1]] for array in (cells.point, cells.mass))
        assert np.isnan(cells.values[i, j]) and (np.diff(point) > 0).all() and math.isclose(mass.sum(), 1)
        return list(zip(point, mass, strict=True))

    weights = Counter()
    for i in np.flatnonzero(training.weights):
        cells = [points(training.cells, i, j) for j in range(len(training.schema))]
        for combination in product(*cells, points(training.labels, i, 0)):
            key = tuple(None if np.isnan(point) else point for point, _ in combination)
            weights[key] += training.weights[i] * math.prod(mass for _, mass in combination)
    return dict(weights)


@pytest.mark.parametrize("seed", SEEDS)
def test_expand_equals_its_twin(seed):
    frame = random_frame(seed)
    rows = Events.from_frame(frame, "y", weight="w").expand()
    assert totals(rows.itertuples(index=False)) == pytest.approx(totals(plain_expand(frame)))


def assert_trains_like_its_rows(events):
    ours, theirs = (
        training_set(events),
        training_set(Events.from_frame(events.expand(), events.target, weight="weight")),
    )
    assert ours.schema == theirs.schema == events.schema
    assert ours.classes.tolist() == theirs.classes.tolist() == events.classes.tolist()
    assert rows_of(ours) == pytest.approx(rows_of(theirs))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tree_gets_the_same_points_from_events_and_from_their_rows(seed):
    assert_trains_like_its_rows(Events.from_frame(random_frame(seed), "y", weight="w"))


def test_expanded_dates_and_categories_keep_their_points_and_order():
    day = pd.Timestamp("2021-05-06 07:08:09.123456789")
    frame = pd.DataFrame(
        {
            "when": [
                about(day, pd.Timedelta(days=3)),
                above(day),
                below(day, 3),
                between(day, day + pd.Timedelta("1h")),
            ],
            "size": pd.Categorical(["small", ANY, "large", None], ["small", "unused", ANY, "large"]),
            "floor": [3, {1: 1, 2: 1}, ANY, None],
            "y": [1, {1: 1, 2: 3}, ANY, 2],
        }
    )
    events = Events.from_frame(frame, "y", categorical="floor")
    assert [one.outcomes for one in events.schema] == [None, ("small", "unused", "large"), (1, 2, 3)]
    assert_trains_like_its_rows(events)


@pytest.mark.parametrize("seed", SEEDS)
def test_round_trips(seed):
    frame = random_frame(seed)
    before, events = copy.deepcopy(frame.to_numpy().tolist()), Events.from_frame(frame, "y", weight="w")
    assert Events.from_frame(events.to_frame(), "y", weight="weight") == events
    assert pickle.loads(pickle.dumps(events)) == events
    assert Events.concat([events[:3], events[3:4], events[4:]]) == events
    assert events[[4, 0, 4]] == Events.from_frame(frame.iloc[[4, 0, 4]], "y", weight="w")
    assert events[[4, 0, 4]].schema == Events.from_frame(frame.iloc[[4, 0, 4]], "y", weight="w").schema
    wide = Events.from_wide(events.to_wide(), "y", weight="weight")
    assert totals(wide.expand().itertuples(index=False)) == pytest.approx(totals(plain_expand(frame)))
    assert frame.to_numpy().tolist() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_compact_and_row_order_change_nothing(seed):
    events = Events.from_frame(random_frame(seed), "y", weight="w")
    halves = Events.concat([events[::-1], events]).with_weights(np.append(events.weights[::-1], events.weights) / 2)
    assert len(halves.compact()) == len(events.compact()) <= len(events)
    assert rows_of(training_set(halves.compact())) == pytest.approx(rows_of(training_set(events)))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_query_is_resolved_over_the_training_events_whatever_its_batch(seed):
    events = Events.from_frame(random_frame(seed), "y", weight="w")
    training = training_set(events)
    for row in np.flatnonzero(events.weights)[:4]:
        alone = training._replace(cells=query_cells(events[row], training.schema, True), weights=events.weights[[row]])
        labels = training.labels
        labels = labels._replace(values=labels.values[[row]], spread=labels.spread[[row] if labels.spread.size else []])
        only = training._replace(weights=np.where(np.arange(len(events)) == row, events.weights, 0))
        assert rows_of(alone._replace(labels=labels)) == pytest.approx(rows_of(only))


def test_open_ranges_meet_at_their_bound():
    rows = events_of("y", x=[below(200), above(200), 100, 300], y=list("ABAB")).expand()
    assert rows.groupby("y")["x"].agg(["min", "max"]).to_numpy().tolist() == [
        [100, np.nextafter(200, 0)],
        [np.nextafter(200, 300), 300],
    ]


def test_the_widest_range_does_not_overflow():
    assert events_of(x=[between(-1.7e308, 1.7e308, 3)]).expand()["x"].tolist() == [-1.7e308, 0, 1.7e308]


def test_unseen_outcomes_merge_into_one_point():
    cells = query_cells([[{"x": 1, "y": 1, "b": 2}], [{"x": 1, "y": 1}]], [Attribute("s", ("a", "b"))], False)
    assert (cells.point.tolist(), cells.mass.tolist(), cells.values[1, 0]) == ([UNSEEN, 1], [0.5, 0.5], UNSEEN)


@pytest.mark.parametrize("order", "CF")
def test_a_float_matrix_is_not_copied(order):
    X = np.array(np.random.default_rng(0).random((20, 3)), order=order)
    X.flags.writeable = False
    training = training_set(X, np.arange(20) % 2)
    assert training.cells.values is X and query_cells(X, training.schema, False).values is X
    frame = pd.DataFrame(X, copy=False)
    assert np.shares_memory(training_set(frame, np.arange(20) % 2).cells.values, X)


def test_concat_joins_by_name_and_keeps_declarations():
    sizes = pd.Categorical(["large"], ["small", "large"])
    a = Events.from_frame(pd.DataFrame({"size": sizes, "x": [ANY], "y": "A"}), "y", schema=[Attribute("x", None, 0, 9)])
    b = events_of("y", y=["B", "B"], new=[1, 2], x=[12, 5], size=["huge", ANY])
    both = Events.concat([a, b])
    assert both.schema == (
        Attribute("size", ("small", "large", "huge")),
        Attribute("x", None, 0, 12),
        Attribute("new", None, 1, 2),
    )
    assert both.to_frame()["new"].isna().tolist() == [True, False, False]
    assert both[2].schema[:2] == (Attribute("size", ("small", "large")), Attribute("x", None, 0, 9))


@pytest.mark.parametrize("flip", [1, -1])
def test_concat_settles_types_in_either_order(flip):
    floors = Events.from_frame(pd.DataFrame({"x": [1, 2]}), categorical=["x"])
    assert Events.concat([floors, events_of(x=[3.0])][::flip]).schema[0].outcomes == (1, 2, 3)
    assert Events.concat([events_of(x=[True]), events_of(x=[None, ANY])][::flip]).schema[0].outcomes == (True,)
    assert Events.concat([events_of(x=[datetime.date(2020, 1, 1)]), events_of(x=[ANY])][::flip]).schema[0].is_date
    for other in (["1"], [datetime.date(2020, 1, 1)]):
        with pytest.raises(ValueError, match=r"column 'x', row 0: .*wrong type"):
            Events.concat([events_of(x=other), events_of(x=[1.0])][::flip])
    with pytest.raises(ValueError, match="same target"):
        Events.concat([events_of("a", a=[1], b=[1]), events_of("b", a=[1], b=[1])][::flip])


GRADES = ("low", "mid", "high")
ORDERED = Attribute("grade", GRADES, is_ordered=True)


def graded(cells, order=GRADES):
    return Events.from_frame(pd.DataFrame({"grade": cells, "y": "A"}), "y", ordered={"grade": order})


def test_every_way_to_give_an_order():
    cells, expected = pd.Categorical(["high", "low"], GRADES, ordered=True), graded(["high", "low"])
    wide = pd.DataFrame({"grade=high": [1, 0], "grade=low": [0, 1], "y": "A"})
    for events in (
        expected,
        events_of("y", grade=cells, y="A"),
        graded(cells.set_categories(["high", "unused", "low"])),
        Events.from_wide(wide, "y", ordered={"grade": GRADES}),
        Events.from_frame(expected.to_frame(None), "y"),
        Events.from_frame(expected.expand(), "y", ignore="weight"),
    ):
        assert events == expected and events.schema == training_set(events).schema == (ORDERED,)
    assert graded([3.0, None], range(1, 4)).schema[0].outcomes == (1, 2, 3)


@pytest.mark.parametrize("flip", [1, -1])
def test_an_order_survives_joining_and_slicing(flip):
    others = [events_of("y", grade=["mid", ANY], y="A"), events_of("y", x=[1], y="A"), graded(["low"], ["low", "high"])]
    for other in others:
        both = Events.concat([graded(["high"]), other][::flip])
        assert ORDERED in both.schema and ORDERED in both.compact()[:1].schema
    with pytest.raises(ValueError, match="row 0: 'top' is not in the order 'low' < 'mid' < 'high'"):
        Events.concat([graded(["high"]), events_of("y", grade=["top"], y="A")][::flip])
    with pytest.raises(ValueError, match="'grade' has two orders"):
        Events.concat([graded(["high"]), graded(["low"], ["high", "low"])][::flip])


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (["low", "high"], "column 'grade', row 1: 'mid' is not in the order"),
        (["low", "mid", "low"], "repeat"),
        ([1, 2], "wrong type"),
        *((order, "must be a list") for order in ("low", {"low", "mid"}, [], ["low", None, "mid"])),
    ],
)
def test_a_bad_order_is_refused(order, message):
    with pytest.raises(ValueError, match=message):
        graded(["low", {"low": 1, "mid": 1}], order)


def test_a_column_that_was_left_out_is_told_from_a_missing_cell():
    log, rule = events_of("y", x=[1, 2], s=["a", None], y="A"), events_of("y", x=[2], y="A")
    both = Events.concat([log, rule])
    assert training_set(both).unasked == training_set(both.compact()).unasked == (1,) and len(both.compact()) == 3
    assert training_set(both[:2]).unasked == training_set(both.with_weights([1, 1, 0])).unasked == ()
    assert training_set(events_of("y", s=["a", UNASKED], y="A")).unasked == (0,)
    cells = training_set(both).cells
    assert np.isnan(cells.values[2, 1]) and not cells.spread.size
    assert Events.from_frame(both.to_frame(None), "y") == both == Events.from_wide(both.to_wide(None), "y")


@pytest.mark.parametrize("dtype", [float, object, "Float64"])
def test_a_weight_may_be_infinite(dtype):
    events = events_of("y", x=[1, 1, 2], y="A", w=pd.Series([np.inf, 1, np.inf], dtype=dtype))
    assert Events.concat([events, events]).compact().weights.tolist() == [np.inf, np.inf]
    assert training_set(events, sample_weight=[2, 2, 0]).weights.tolist() == [np.inf, 2, 0]
    with pytest.raises(ValueError, match=r"'sample_weight', row 0: .*infinite"):
        training_set(events, sample_weight=[np.inf, 1, 1])


def test_events_remember_their_rows():
    first, second = (Events.from_frame(pd.DataFrame({"x": 1}, index)) for index in (["mon", "tue"], [7, 8]))
    both = Events.concat([first, second[1]]).with_weights(2)[1:]
    assert [both.place(0), both.place(1)] == ["row tue", "row 8"]


def test_groups_are_no_attribute_and_stay_apart():
    frame = pd.DataFrame({"x": 1, "patient": ["p", "q", "p"], "y": "A"}, index=[7, 8, 9])
    events = Events.from_frame(frame, "y", groups="patient")
    assert events.attributes == ["x"] and events[1:].index.tolist() == [8, 9]
    assert events.compact().groups.tolist() == ["p", "q"] and events.compact().weights.tolist() == [2, 1]
    assert Events.from_frame(events.to_frame(), "y", groups="patient", weight="weight") == events
    assert len(set(Events.concat([events, events_of("y", x=[1, 1], y="A")]).groups)) == 4


def test_the_wide_layout():
    frame = pd.DataFrame(
        {"r=1": [1, 0], "r=5": [3, 0], "id=007": [0, 1], "t": [about(1, 1), 2], "y=1": [1, 2], "y=2": [1, 0]}
    )
    events = Events.from_wide(frame, "y", categorical="id")
    assert events == events_of("y", r=[{1: 1, 5: 3}, None], id=[None, "007"], t=[about(1, 1), 2], y=[{1: 1, 2: 1}, 1])
    assert Events.from_wide(events.to_wide(), "y", weight="weight") == events


@pytest.mark.parametrize(
    "outcomes", [["1", "2"], ["a=b", " c", "?", "{x}", ""], [True, False], ["True", "False"], ["합격"]]
)
def test_awkward_outcomes_survive_the_wide_layout(outcomes):
    events = events_of(x=outcomes)
    assert Events.from_wide(events.to_wide(weight=None)) == events


DAYS = [datetime.date(2020, 1, 2), None, datetime.date(1960, 3, 4)]
SPELLINGS = [
    ([2.0, None, 1.0], ["Int64", "Float32", "float32", object, "int8[pyarrow]", "double[pyarrow]", "Sparse[float]"]),
    (["b", None, "a"], ["string[python]", "string[pyarrow]", object, "category", "large_string[pyarrow]"]),
    ([True, None, False], ["boolean", "bool[pyarrow]", object, "category"]),
    (DAYS, ["datetime64[s]", "datetime64[ns]", "datetime64[ms, UTC]", "date32[pyarrow]", "timestamp[us][pyarrow]"]),
    ([datetime.timedelta(days=1), None], ["timedelta64[ns]", "duration[ms][pyarrow]"]),
]


@pytest.mark.parametrize(("cells", "dtype"), [(cells, dtype) for cells, dtypes in SPELLINGS for dtype in dtypes])
def test_every_pandas_type_gives_the_same_events(cells, dtype):
    events, expected = events_of(x=pd.Series(cells, dtype=dtype)), events_of(x=pd.Series(cells, dtype=object))
    assert events == expected and events.schema == expected.schema
    assert Events.from_frame(events.to_frame(None)) == events


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [
        ([2, None, 1], pl.Int32),
        ([2.5, None, 1.0], pl.Float32),
        ([Decimal("2.5"), None], None),
        (["b", None, "a"], pl.String),
        (["b", None, "a"], pl.Categorical),
        (["b", None, "a"], pl.Enum(["a", "b"])),
        ([True, None, False], pl.Boolean),
        (DAYS, pl.Date),
        ([datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC), None], pl.Datetime("us", "Asia/Seoul")),
        ([None, None], pl.Null),
        ([{"a": 1, "b": 3}, ANY, "c", None], pl.Object),
        ([{"a": 1, "b": 3}, {"a": 2}, None], None),
    ],
)
def test_every_polars_type_gives_the_same_events(cells, dtype):
    events = Events.from_frame(pl.DataFrame([pl.Series("x", cells, dtype)]))
    expected = events_of(x=pd.Series(cells, dtype=object))
    assert events == expected and repr(events.schema) == repr(expected.schema)


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("w", -1, "weight is negative"),
        ("w", -np.inf, "infinite"),
        ("w", None, "weight is missing"),
        ("w", "many", "wrong type"),
        ("w", between(1, 2), "not one number"),
        ("s", {"a": -1, "b": 2}, "share is negative"),
        ("s", {"a": np.inf}, "share is infinite"),
        ("s", {"a": 10**400}, "share is infinite"),
        ("s", {"a": None, "b": 1}, "share is missing"),
        ("s", {"a": "1"}, "not a number"),
        ("s", {"a": 0}, "sum to 0"),
        ("s", {}, "sum to 0"),
        ("s", {None: 1, "a": 1}, "outcome is missing"),
        ("s", ["a", "b"], "not a cell"),
        ("s", ("a", ["b"]), "not a cell"),
        ("s", about(1, 1), "needs a numeric"),
        ("x", -np.inf, "infinite"),
        ("x", 10**400, "infinite"),
        ("x", {np.inf: 1, 2: 1}, "infinite"),
        ("x", 1j, "Complex"),
        ("x", above(datetime.date(2020, 1, 1)), "dates and numbers"),
        ("y", pd.NA, "class is missing"),
        ("y", 0.5, "continuous"),
        ("y", {0.5: 1, 1: 1}, "continuous"),
        ("y", between(1, 2), "needs a numeric"),
    ],
)
def test_a_refusal_names_the_column_the_first_row_and_the_cause(column, cell, cause):
    good = {"s": "a", "x": 1.5, "y": 1, "w": 1}
    frame = pd.DataFrame([good, good, good | {column: cell}, good, good | {column: copy.copy(cell)}], dtype=object)
    with pytest.raises(ValueError, match=f"column '{column}', row 2: .*{cause}") as caught:
        Events.from_frame(frame, "y", weight="w")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Events.from_frame(pd.DataFrame([[1, 2]], columns=[1, "1"])), "'1' is repeated"),
        (lambda: events_of("Play", play=[1], day=[1]), "no column 'Play'; the nearest names are 'play'"),
        (lambda: events_of(np.ones(1), x=[1]), "the name of a column"),
        (lambda: np.asarray(events_of(x=[1])), "to_frame"),
        (lambda: events_of("w", w=[1]), "both as target and as weight"),
        (lambda: events_of("y", y=range(1001)), "1,001 classes"),
        (lambda: training_set(events_of("y", x=[None, ANY], y="A")), "column 'x', row 1: ANY has nothing"),
        (lambda: training_set(events_of("y", x=[1, 2], y=ANY)), "column 'y', row 0: ANY has nothing"),
        (lambda: events_of(**{f"x{j}": ["a", "b", ANY] for j in range(400)}).expand(), "row 2: .*10 million"),
        (lambda: events_of(weight=[1]).to_frame(), "'weight' already"),
        (lambda: events_of(weight=["a"]).to_wide(), "'weight' already"),
        (lambda: events_of(weight=[1]).expand(), "'weight' already"),
        (lambda: events_of(x=[1]).classes, "no class"),
        (lambda: Events.from_wide(pd.DataFrame({"a=x": [1, 1], "a=y": [0, None]})), "row 1: a share is missing"),
        (lambda: Events.from_wide(pd.DataFrame({"y=a": [1, 0], "y=b": 0}), "y"), "row 1: the class is missing"),
        (lambda: Events.from_wide(pd.DataFrame({"a=x": [1], "a": 1})), "'a' is repeated"),
        (lambda: Events.from_wide(pd.DataFrame({"a=1": [1], "a=1.0": 1})), "the same outcome"),
        (lambda: as_events(load_dataset("weather"), ["no"] * 14), "y differs"),
        (lambda: load_dataset("Iris"), "the sets are .*iris"),
    ],
)
def test_other_refusals(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_events_do_not_change():
    frame = pd.DataFrame({"x": [1.0, 2.0], "s": [{"a": 1, "b": 1}, "a"], "y": [0, 1], "w": [1.0, 2.0]})
    events = Events.from_frame(frame, "y", weight="w")
    before = copy.deepcopy(events)
    frame.loc[0, ["x", "y", "w"]] = 9
    frame.loc[0, "s"]["a"] = 9
    shown, shares = events.to_frame(), events.class_shares
    shown.loc[0, ["x", "weight"]] = shares.iloc[0, 0] = 9
    for changed in (events, pickle.loads(pickle.dumps(events))):
        for array in (changed.weights, changed.labels, changed.classes):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 5
    with pytest.raises(AttributeError):
        events.weights = [5, 5]
    assert events == before


def test_column_names_become_text():
    assert Events.from_frame(pd.DataFrame(np.eye(3)), target=2).attributes == ["0", "1"]
    assert Events.from_frame(pd.DataFrame({("a", "b"): [1], ("a", "c"): [2]}), ("a", "c")).attributes == ["('a', 'b')"]


def test_no_events_at_all():
    for none in (load_dataset("expert-weather")[:0], load_dataset("weather")[[]]):
        assert len(none.expand()) == len(none.to_wide()) == len(none.compact()) == len(none.class_shares) == 0
        assert len(none.labels) == 0 and "0 events" in repr(none)


def test_names_show_as_text():
    page = events_of("<i>", **{'R&D <5"': ["<b>yes</b>"], "<i>": ["합격"], "weight": [70]})._repr_html_()
    assert "&lt;b&gt;yes" in page and "합격" in page and "<b>" not in page and "<i>" not in page


def test_an_identifier_costs_no_rows_times_outcomes():
    size = 20_000
    cells = [f"id{i}" if i % 2 else ANY for i in range(size)]
    tracemalloc.start()
    events = events_of("y", id=cells, y=np.arange(size) % 2)
    training = training_set(Events.concat([events[::2], events[1::2]]).compact())
    query_cells(events, training.schema, True)
    events.to_wide()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(training.cells.point) == size // 2 and peak < 1000 * size
