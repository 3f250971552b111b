"""The braces syntax: whatever is written reads back, and whatever is read gives a cell or a ValueError."""

import datetime
import io
import random
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from uchoo_nb import ANY, Events, about, above, below, between
from uchoo_nb.data.celltext import format_cell, parse_cell

PIECES = [
    *"{}{}::,,'\"\\ \t\n?<>/()-+.=±*\x00합é😀",
    *["..", "+-", "any", "points=", "1", "07", "2.5", "1e999", "9" * 400, "0", "a", "True", "nan", " days"],
    *["2020-03-01", "T10:30", "np.float64(", "np.str_(", "Timestamp(", "Fraction(", "datetime.date(", "\\U0011"],
]
DAY = pd.Timestamp("2020-03-01")


def random_text(rng, most=6):
    return "".join(rng.choices(PIECES, k=rng.randrange(most)))


def random_number(rng):
    return rng.choice([rng.randrange(-99, 99), rng.uniform(-1, 1) * 10.0 ** rng.randrange(-300, 300), rng.random()])


def random_date(rng):
    return DAY + pd.Timedelta(rng.randrange(-(10**4), 10**4), rng.choice(["D", "s", "us"]))


def random_cell(rng):
    value, points = rng.choice([random_number, random_date]), rng.choice([10, 10, 2, 1000])
    width = abs(random_number(rng)) if value is random_number else abs(random_date(rng) - DAY)
    outcome = rng.choice([value, random_text, random_text, lambda rng: rng.random() < 0.5])
    shares = {outcome(rng): abs(random_number(rng)) for _ in range(rng.randrange(1, 4))}
    ranges = [between(*sorted([value(rng), value(rng)]), points), above(value(rng), points), below(value(rng), points)]
    return rng.choice([outcome(rng), shares, shares, about(value(rng), width, points), *ranges, ANY, None])


def test_what_is_written_reads_back():
    rng = random.Random(0)
    for _ in range(4000):
        cell = random_cell(rng)
        assert parse_cell(format_cell(cell)) == cell
        if not isinstance(cell, str | None):
            assert parse_cell(str(cell)) == cell


def test_text_reads_back_as_text():
    rng = random.Random(1)
    for _ in range(3000):
        for cell in (random_text(rng), {random_text(rng): 1, random_text(rng): 2}):
            assert parse_cell(format_cell(cell, as_text=True), as_text=True) == cell


def test_any_text_gives_a_cell_or_a_value_error():
    rng, read = random.Random(2), 0
    for _ in range(10_000):
        valid = str(random_cell(rng)) if rng.random() < 0.3 else "{}"
        at = rng.randrange(len(valid) + 1) if len(valid) > 2 else 1
        text = valid[:at] + random_text(rng, 9 if len(valid) == 2 else 3) + valid[at:]
        try:
            cell = parse_cell(text)
        except ValueError as error:
            assert str(error).startswith("cannot read")
        else:
            read += cell is not None
    assert read > 1000


@pytest.mark.parametrize("piece", ["1", " ", ":", "'", "a: 1, ", "np.f(", "(", "\\", "'a': ", "1: "])
def test_long_text_is_read_in_one_pass(piece):
    """A pattern that backtracked would take hours on these."""
    with pytest.raises(ValueError, match="cannot read"):
        parse_cell("{x" + piece * 200_000 + "x}")


@pytest.mark.parametrize(
    "cells",
    [
        [{"it's": 1, 'a "b", c': 3}, ANY, "plain", None, {np.str_("x(y)"): np.int64(2), "z": Fraction(1, 3)}],
        [{1: 0.1, np.float64(2.5): Decimal("0.9")}, between(-1e-9, 3), above(0), below(7, 3), about(1, 0.5), 0.1 + 0.2],
        [
            {datetime.date(2020, 1, 2): 1, datetime.datetime(2020, 1, 2, 3, 4): 1},
            {DAY: 1, np.datetime64("2021-01-01"): 2},
        ],
        [{DAY.tz_localize("Asia/Seoul"): 1, datetime.datetime(2020, 1, 2, tzinfo=ZoneInfo("Europe/Oslo")): 1}, DAY],
        [{datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone(datetime.timedelta(hours=-3))): 1}, DAY],
        [{True: 1, np.False_: 2}, True],
    ],
)
def test_to_csv_reads_back(cells):
    frame = pd.DataFrame({"x": cells})
    texts = pd.read_csv(io.StringIO(frame.to_csv()), dtype=str, keep_default_na=False)["x"]
    assert Events.from_frame(pd.DataFrame({"x": [parse_cell(text) for text in texts]})) == Events.from_frame(frame)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("{ANY}", ANY),
        (" { 60 .. 80 } ", between(60, 80)),
        ("{70+/-3}", about(70, 3)),
        ("{-5..-1}", between(-5, -1)),
        ("{2020-03-01 +- 12 hours}", about(DAY, pd.Timedelta(hours=12))),
        ("{yes: 2/3, no: 1/3,}", {"yes": 2 / 3, "no": 1 / 3}),
        ("{any: 1, >200: 2, 60..70: 3}", {"any": 1, ">200": 2, "60..70": 3}),
        ("{60..70:1}", {"60..70": 1}),
        ("{<=50K: 3, >50K: 1}", {"<=50K": 3, ">50K": 1}),
        ("{합격: 1, 불합격: 2}", {"합격": 1, "불합격": 2}),
        ("{a} and {b} too", "{a} and {b} too"),
    ],
)
def test_spellings(text, cell):
    assert parse_cell(text) == cell


@pytest.mark.parametrize(
    "text",
    [
        "{x}",
        "{a: 1",
        "{a: b}",
        "{a: 1/0}",
        "{a: 1, a: 2}",
        "{80..60}",
        "{1..x}",
        "{70 +- -1}",
        "{0..1, points=1001}",
        "{1,5..2,5}",
        "{a: 0,5, b: 0,5}",
        "{a: 1; b: 2}",
        "{2020-03-01 +- 3}",
        "{>=200}",
        "{ : 1}",
    ],
)
def test_refused_spellings(text):
    with pytest.raises(ValueError, match="cannot read"):
        parse_cell(text)
