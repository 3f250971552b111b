"""One table, saved in many ordinary ways, gives the same events or a message that names the doubt."""

import csv
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from uchoo_nb import ANY, Events, UChooClassifier, about, above, between, read_events
from uchoo_nb.data.encoding import training_set
from uchoo_nb.data.masses import Attribute

pytestmark = pytest.mark.filterwarnings("ignore:the file is read as")

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "town": rng.choice(["Zürich", "São Paulo", "a, b; c", "NA"], 30),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 30), "D"),
        "amount": np.append(rng.normal(1500, 2500, 29).round(2), np.nan),
        "visits": rng.integers(0, 30_000, 30),
        "member": rng.random(30) < 0.5,
        "zip": rng.choice(["01234", "94110"], 30),
        "result": rng.choice(["yes", "no"], 30),
    }
)
EVENTS = Events.from_frame(TABLE, "result")
WEATHER = ["맑음", "흐림"]
SWAP = str.maketrans(",.", ".,")


def spelled(separator=",", number="{}".format, day="%Y-%m-%d", quoting=csv.QUOTE_MINIMAL):
    cells = TABLE.assign(day=TABLE["day"].dt.strftime(day))
    cells[["amount", "visits"]] = TABLE[["amount", "visits"]].astype(object).map(number, na_action="ignore")
    return cells.to_csv(
        index=False, sep=separator, quoting=quoting, lineterminator="\n", na_rep="?" * (separator == " ")
    )


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_events(tmp_path / name, **options)

    return read


def cells(events, name):
    return [None if cell is not ANY and pd.isna(cell) is True else cell for cell in events.to_frame("w")[name]]


PLAIN = spelled()
HEAD, _, BODY = PLAIN.partition("\n")
WAYS = {
    "plain": PLAIN,
    **{f"separator {mark!r}": spelled(mark) for mark in ";\t| "},
    **{f"line end {end!r}": PLAIN.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n", "\n\n"]},
    **{name: PLAIN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-32", "cp1252"]},
    **{day: spelled(day=day) for day in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%a, %d %B %Y"]},
    "Korean dates": spelled(day="%Y. %m. %d."),
    "no last line end": PLAIN.rstrip(),
    "all quoted": spelled(quoting=csv.QUOTE_ALL),
    "spaces around quotes": spelled(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "padded": spelled("\t").replace("\t", "  \t "),
    "decimal commas": spelled(";", lambda x: str(x).translate(SWAP)),
    "quoted decimal commas": spelled(",", lambda x: str(x).translate(SWAP)),
    "thousands commas": spelled(",", "{:,}".format),
    "thousands points": spelled(";", lambda x: f"{x:,}".translate(SWAP)),
    "thousands spaces": spelled(";", lambda x: f"{x:,}".translate(SWAP).replace(".", "\u202f")),
    "accounting": spelled(",", lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})"),
    "units": spelled(",", "{} kg".format),
    "minus sign": spelled(",", lambda x: str(x).replace("-", "−")),
    "title": "Visits, by town\n\n" + PLAIN,
    "padded title": "Visits,,,,,,\nExported:,today,,,,,\n,,,,,,\n" + PLAIN,
    "comments": "# a, b, c, d, e\n" + PLAIN,
    "sep line": "sep=;\n" + spelled(";"),
    "empty rows": HEAD + "\n   \n,,,,,,\n" + BODY + ",,,,,,\n\n",
    "trailing separator": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "margins": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "index": TABLE.to_csv(),
    "totals": PLAIN + f"Total,,,{TABLE['visits'].sum()},,,7\n",
    "joined exports": PLAIN + HEAD + "\n",
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "capital booleans": PLAIN.replace("True", "TRUE").replace("False", "false"),
}


@pytest.mark.parametrize("way", WAYS)
def test_one_table_in_many_ways(read, way):
    assert read(WAYS[way]) == EVENTS


def test_other_formats(read):
    assert read(gzip.compress(PLAIN.encode()), "table.CSV.GZ") == EVENTS
    assert read(TABLE.to_parquet(), "table.parquet") == EVENTS
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        TABLE.to_excel(writer, sheet_name="visits", index=False, startrow=2, startcol=1)
        TABLE[:5].to_excel(writer, sheet_name="few", index=False)
    assert read(book.getvalue(), "table.xlsx") == EVENTS
    assert read(book.getvalue(), "table.xlsx", sheet="few") == read(book.getvalue(), "t.xlsx", sheet=1) == EVENTS[:5]
    with pytest.raises(ValueError, match="the sheets are 'visits', 'few'"):
        read(book.getvalue(), "table.xlsx", sheet="Few")


def test_true_numbers_beside_typed_decimal_commas(read):
    book = openpyxl.Workbook()
    for row in [["x", "y"], ["2,5", "a"], ["1.234,5", "b"]]:
        book.active.append([1.234 if row[1] != "y" else "true", *row])
    book.save(saved := io.BytesIO())
    events = read(saved.getvalue(), "table.xlsx")
    assert (cells(events, "true"), cells(events, "x")) == ([1.234, 1.234], [2.5, 1234.5])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("날씨,결과 맑음,합격 흐림,불합격", encoding) for encoding in ("utf-8", "utf-16", "cp949")),
        ("天气,结果 晴天,合格 下雨,不合格 多云,合格", "gbk"),
        ("天気,結果 晴れ,合格 くもり,不合格 雨,合格", "shift_jis"),
        ("погода,итог солнце,да дождь,нет", "cp1251"),
        ("miasto,wynik Łódź,tak Kraków,nie Gdańsk,tak", "cp1250"),
        ("t,y 20°C,a 25°C,b", "cp1252"),
        pytest.param("x,y " + " ".join(f"No{k},{WEATHER[k % 2]}" for k in range(200)), "cp949", id="mostly ASCII"),
    ],
)
def test_encodings(read, text, encoding):
    frame = read(text.replace(" ", "\n").encode(encoding), separator=",").to_frame(None)
    assert " ".join(map(",".join, [frame.columns, *frame.to_numpy()])) == text


def test_utf8_is_never_taken_for_another_encoding(read):
    assert cells(read("x,y\né,a\nè,b\né,a\n"), "x") == ["é", "è", "é"]


def test_a_single_foreign_word_in_a_long_file(read):
    rows = "abc,a\n" * 50_000
    for word, encoding in [("émile", "utf-8"), ("überall", "cp1252"), ("합격", "cp949")]:
        assert read(f"x,y\n{rows}{word},b\n".encode(encoding)).schema[0].outcomes == ("abc", word)


def test_a_guessed_encoding_is_announced(read):
    with pytest.warns(UserWarning, match=r"read as windows-125.*Zürich"):
        read("x,y\nZürich,a\nKöln,b\n".encode("cp1252"))
    assert cells(read("x,y\nŁódź,a\n".encode("cp1250"), encoding="cp1250"), "x") == ["Łódź"]


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        ("x,y\n01/02/2024,a\n03/04/2024,b", "line 2.*date_order", {"date_order": "dmy"}, pd.Timestamp("2024-02-01")),
        ("x,y\n24/01/31,a\n25/02/28,b", "line 2.*date_order", {"date_order": "ymd"}, pd.Timestamp("2024-01-31")),
        ("x;y\n1.234;a\n12;b", "line 2.*decimal", {"decimal": ","}, 1234),
        ("x\ty\n12.500\ta\n987\tb", "line 2.*decimal", {"decimal": "."}, 12.5),
        ('x,y\n"1,234",a\n12,b', "line 2.*decimal", {"decimal": "."}, 1234),
        ('x,z,y\n"1,2",0.5,a\n"2,3",0.7,b', "line 2.*categorical", {"categorical": "x"}, "1,2"),
        ("x,y\n1.5,a\n2,b\nca. 3,a", "line 4, column 'x': 'ca. 3'", {"categorical": ["x"]}, "1.5"),
        ("x,y\n1,a\n2,\n3,b", "line 3.*unlabelled", {"unlabelled": "drop"}, 1),
        ("x,y,Count\n1,a,5\n2,b,6", 'weight="Count"', {"weight": "Count"}, 1),
        ("x,y=1,y=2\n1,3,1\n2,0,2", "wide=True", {"wide": True}, 1),
        ("x,y\n1,0.5\n2,1.25", "target 'y' is continuous.*target=", {"categorical": "y"}, 1),
        ("x,,y\n1,p,a\n2,q,b", "column 2 has values but no name", {"header": 1}, 1),
    ],
)
def test_doubts_name_their_option(read, content, message, options, expected):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        read(content)
    assert cells(read(content, **options), "x")[0] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,x,y\n1,2,a", "2 columns are called 'x'"),
        ("x,y\n1,a\n2,b,c,d,e\n3,a", "line 3 should have 2 cells"),
        ("x,z,y\n1,1,a\n2,b", "line 3 should have 3 cells"),
        ('x,y\n1,"a\n2,b\n3,a\n', "line 2 has a quote"),
        ('x,y\n"big,a\n2,b\n"small,a\n', "line 2 has a quote"),
        ('t,x,y\n"two\nlines",1,a\nb,inf,b', "line 4, column 'x': the value is infinite"),
        ("x,y\n13/01/2024,a\n01/13/2024,b", "no date in the column's order"),
        ("x,y\n2024-01-01,a\n2024-01-02,b\n2024-02-30,a", "line 4.*not a date"),
        ("x;y\n1,5;a\n2.5;b", "another decimal mark"),
        ("x,y\n{1..},a\n2,b", "line 2, column 'x'"),
        ("x,y\n{a: -1},a\nb,b", "line 2, column 'x': a share is negative"),
        ("x,y\n" + "".join(f"{k % 3},{1000 + k}\n" for k in range(40)), "target 'y' has 40 different values"),
        ("x,y\n" + "".join(f"{f'<{k % 5}' if k < 20 else k},{k % 2}\n" for k in range(100)), "'<0' is not a number"),
        ("x,y,note\n" + "1,a,checked\n2,b,checked\n" * 2, "'note', is the same in every row.*`target=`"),
        ("x\tt\ty\nc\td\td\n\t\tclass\n1\ta\tp\n2\tb\tq\n", "lines 2 and 3 are Orange's"),
        ("x\ty\ncontinuous\tp q\n\t\n1\tp\n2\tq\n", "Orange's"),
        ("x,y\n1,a\n".encode("utf-16-le"), "encoding="),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content", ["5.1,3.5,setosa\n7,3.2,versicolor\n", "low,few,bad\nlow,more,bad\nhigh,few,good\n"]
)
def test_a_first_row_of_data_is_not_taken_for_names(read, content):
    with pytest.raises(ValueError, match="header=0"):
        read(content)
    assert len(read(content, header=0)) == content.count("\n")


def test_what_stays_text_and_what_is_missing(read):
    events = read("t,n,doors,y\n" + "None,NA,2,a\nNA,N/A,5more,b\nnull,NaN,4,a\n*,1,5more,b\n10:30,?,2,a\n?,,5more,b\n")
    assert cells(events, "t") == ["None", "NA", "null", "*", "10:30", None]
    assert cells(events, "n") == [None, None, None, 1, None, None]
    assert events.schema[2].outcomes == ("2", "4", "5more")


def test_a_row_called_total_stays_unless_it_adds_up(read):
    assert len(read("x,n,y\npartial,1,0\nnone,3,1\ntotal,9,0\n")) == 3


def test_faults_deep_in_a_long_file(read):
    rows = "x,code,y\n" + "1.5,100,a\n2.5,200,b\n" * 40_000
    assert read(rows + " NA ,007,a\n").schema[1].outcomes == ("007", "100", "200")
    with pytest.raises(ValueError, match="line 80002, column 'x': 'oops'"):
        read(rows + "oops,100,a\n")


def test_a_sheet_of_rules(read):
    events = read('x,t,y,w\n{>200},,"{1: 2/3, 0: 1/3}",30\n?,{007: 1},0,1\n,A,1,1', weight="w", blank="any")
    assert cells(events, "x") == [above(200), None, ANY] and cells(events, "t") == [ANY, "007", "A"]
    assert events.class_shares.loc[0].to_dict() == pytest.approx({0: 1 / 3, 1: 2 / 3})


def test_wide_layout(read):
    content = "p;x=1;x=2;y=a;y=b\nk;0,5;0,5;3;1\nk;0;0;0;2\nm;1;0;0;0\n"
    events = read(content, wide=True, groups="p", unlabelled="drop")
    assert cells(events, "x") == [{1: 0.5, 2: 0.5}, None] and events.labels.tolist() == ["a", "b"]


def test_parquet_keeps_types(read):
    frame = pd.DataFrame({"t": ["?", "007"], "c": pd.Categorical(["b", "b"], ["b", "a"]), "y": [True, False]})
    events = read(frame.to_parquet(), "t.parquet")
    assert [one.outcomes for one in events.schema] == [("007", "?"), ("b", "a")] and events.classes.dtype == bool


def test_files_are_read_with_the_models_types(read):
    frame = pd.DataFrame({"code": ["007", "7", "A"], "n": [1.0, 2, 3], "ok": ["TRUE"] * 3, "gap": np.nan})
    model = UChooClassifier.paper().fit(frame, pd.Series(["01", "02", "03"], name="y"))
    events = read("remark,N,gap,ok,code,y\n{,1,text,true,007,01\n},2,,TRUE,7,02\n", model=model)
    assert model.predict(events).tolist() == events.labels.tolist() == ["01", "02"]
    assert cells(events, "ok") == ["TRUE", "TRUE"]
    typed = read(frame[1:2].assign(code=7).to_parquet(), "t.parquet", model=model)
    assert typed.target is None and model.predict(typed).tolist() == ["02"]
    with pytest.raises(ValueError, match="line 2, column 'n': 'many' is not a number"):
        read("code,n,ok,gap\nA,many,TRUE,\n", model=model)
    with pytest.raises(ValueError, match="the model needs 'code'"):
        read("n,ok,gap\n1,TRUE,\n", model=model)


ARFF = r"""% a comment
@RELATION 'it is {odd'
@attribute 'a b' INTEGER [1,10]
@attribute when date "yyyy-MM-dd HH:mm"
@attribute s string
@attribute c { z, 'not sure', '?', "q\"t" }
@DATA
1,'1731-10-15 20:04','tab\there',z % late
2 ? '?' '?' {0.5}
{3 'not sure'},{0}
?,?,?,"q\"t"
"""


def test_arff(read):
    events = read(ARFF.replace("\n", "\r\n"), "t.arff")
    assert events.weights.tolist() == [1, 0.5, 0, 1] and events.labels.tolist() == ["z", "?", "not sure", 'q"t']
    assert cells(events, "a b") == [1, 2, 0, None] and cells(events, "s") == ["tab\there", "?", "", None]
    assert cells(events, "when") == [pd.Timestamp("1731-10-15 20:04"), None, pd.Timestamp(0), None]
    assert read(ARFF, "t.arff", target="a b", unlabelled="drop").schema[-1].outcomes == ("z", "not sure", "?", 'q"t')


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,?,x", "3 values for 4"),
        ("1,?,x,w", "'w' is not among"),
        ("one,?,x,z", "'one' is not a number"),
        ("1,2024,x,z", "not a date"),
        ("1,?,'x,z", "quote is not closed"),
        ("{3 z,0 1}", "rising position"),
        ("{9 1}", "rising position"),
        ("1,?,x,z,{-1}", "negative"),
    ],
)
def test_bad_arff_rows(read, row, message):
    with pytest.raises(ValueError, match=f"t.arff: line 12.*{message}"):
        read(ARFF + row, "t.arff")


def test_arff_that_quotes_everything_quotes_its_gaps(read):
    head = "@attribute x {'?','a'}\n@attribute y {p}\n@data\n'?',p\n'a',p\n"
    assert cells(read(head, "t.arff"), "x") == [None, "a"]
    assert cells(read(head + "?,p\n", "t.arff"), "x") == ["?", "a", None]


def test_c45_pair(read, tmp_path):
    names = (
        ">50K, <=50K.\n| remark\nid: ignore.\nsize;: continuous. town: St. Louis, a\\,b,\n Ulm.\nmore: discrete 5.\n"
    )
    (tmp_path / "t.names").write_text(names)
    events = read("|1x3\n1, 2.5, St. Louis, u, >50K.\n\n2, ?, a\\,b, v, <=50K\n", "t.data")
    assert events == read_events(tmp_path / "t.names") and events.labels.tolist() == [">50K", "<=50K"]
    assert events.attributes == ["size;", "town", "more"] and events.schema[1].outcomes == ("St. Louis", "a,b", "Ulm")


AWKWARD = ["1", "1.0", "007", "1,5", "NA", "?", "", " a", "{x}", "=1+1", "-", "-5", "true", "2024-01-02", "$5", "Total"]
AWKWARD += ["a\nb", 'say "it"', "a;b", "합격", "e\u0301", "(1)", "a: b", "nan", "\0", "@x", "1/2/24"]


def random_column(rng, rows):
    day = pd.Timestamp("2024-01-02")
    words = rng.choice(np.array(AWKWARD, object), rng.integers(1, 4), replace=False).tolist()
    choices = [
        [*words, None],
        [*words, ANY, dict.fromkeys(words, 1)],
        [rng.normal() * 10.0 ** rng.integers(-20, 20), 1.234, 7, None],
        [1.5, between(1, 2), about(0, 1, 3), {1: 1, 2.5: 2}, ANY],
        [day, day + pd.Timedelta(seconds=1.5), None],
        [day, between(day, day + pd.Timedelta(days=2))],
        [True, False, None],
        [True, {True: 1, False: 3}],
    ][rng.integers(8)]
    return [choices[0], *(choices[k] for k in rng.integers(len(choices), size=rows - 1))]


@pytest.mark.parametrize("seed", range(60))
def test_saved_events_read_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rows, names = rng.integers(1, 8), rng.choice(np.array(AWKWARD, object), 3, replace=False)
    frame = pd.DataFrame({name: random_column(rng, rows) for name in names})
    frame["grade"], frame["group"] = rng.choice([1, 2.5, 3], rows), rng.choice(["01", "1", "x"], rows)
    frame["y"] = rng.choice(np.array(AWKWARD if seed % 2 else [0, 1, {0: 1, 1: 1}], object), rows)
    roles = {"target": "y", "groups": "group", "categorical": ["grade"]}
    events = Events.from_frame(frame.assign(n=rng.random(rows)), weight="n", **roles)
    events.save(path := tmp_path / ["e.csv", "e.tsv", "e.csv.gz"][seed % 3], weight="n")
    assert read_events(path, weight="n", **roles) == events


@pytest.mark.parametrize(
    "order",
    [
        ("low", "mid", "very high"),
        (3, 1, 2.5),
        ("2", "1", "0"),
        (1, 2, "many"),
        tuple(pd.to_datetime(["2024-03-01 10:30", "2024-01-01 00:00", "2024-02-01 00:00"])),
        (*AWKWARD, "<30", "it's"),
    ],
)
@pytest.mark.parametrize("name", ["grade", "a: 'b'", "1"])
def test_an_order_survives_saving(tmp_path, name, order):
    for column in ([*order[1:], None], [order[0], {order[0]: 1, order[2]: 3}]):
        frame = pd.DataFrame({name: pd.Series(column, dtype=object), "y": "a"})
        events = Events.from_frame(frame, "y", ordered={name: order})
        events.save(tmp_path / "e.csv")
        again = read_events(tmp_path / "e.csv", weight="weight")
        assert again == events and again.schema == events.schema


def test_an_order_for_a_file(read):
    content = "n,t,y\n10,b,p\n9,a,q\n"
    for numbers in ([8, 9, 10], ["8", "9", "10"]):
        schema = read(content, ordered={"n": numbers, "t": ["b", "a"]}).schema
        assert [(one.kind, one.outcomes) for one in schema] == [("ordered", (8, 9, 10)), ("ordered", ("b", "a"))]
    with pytest.raises(ValueError, match="line 3, column 't': 'a' is not in the order 'b' < 'c'"):
        read(content, ordered={"t": ["b", "c"]})
    with pytest.raises(ValueError, match="ordered: there is no column 'T'"):
        read(content, ordered={"T": ["b", "a"]})


def test_firm_rules_and_columns_left_out_survive_saving(read, tmp_path):
    rule = read("x,y,w\n\n{>1},b,inf\n", "rules.csv", weight="w")
    events = Events.concat([read("x,n,t,y\n1,,,a\n2,5,p,b\n"), rule])
    assert events.place(2) == "line 3 of rules.csv"
    events.save(tmp_path / "e.csv")
    again = read_events(tmp_path / "e.csv", weight="weight")
    assert again == events and again.weights.tolist() == [1, 1, np.inf]
    assert training_set(again).unasked == (1, 2) and training_set(again[:2]).unasked == ()


CHOICES = "plan,gene,y\n" + "basic,Aa,stay\nplus,AA,leave\n" * 6


@pytest.mark.parametrize("row", ["basic,aa,Stay", "basic,aa,stay.", "BASIC,aa,stay", "Basic.,aa,stay"])
def test_a_slip_of_spelling_is_mended_and_announced(read, row):
    with pytest.warns(UserWarning, match="is read as '(stay|basic)'; `categorical=`"):
        events = read(CHOICES + row)
    assert events == read(CHOICES + "basic,aa,stay") and events.schema[1].outcomes == ("AA", "Aa", "aa")
    apart = read(CHOICES + row, categorical=["plan", "y"])
    assert len(apart.classes) + len(apart.schema[0].outcomes) == 5


def test_saved_events_keep_their_spellings(read, tmp_path):
    (events := read(CHOICES + "basic,aa,Stay", categorical="y")).save(tmp_path / "e.csv")
    with pytest.warns(UserWarning, match="'Stay' differs from 'stay'"):
        assert read_events(tmp_path / "e.csv", weight="weight") == events


def test_a_models_words_are_found_under_another_spelling(read):
    model = UChooClassifier.paper().fit(clean := read(CHOICES))
    assert (
        read(CHOICES.replace("stay", "stay.").replace("leave", "leave.").replace("plus", "Plus"), model=model) == clean
    )


@pytest.mark.parametrize("pair", [["A", "a"], ["hId", "hid"], ["AaBb", "aabb"], ["7A00FF", "7a00ff"]])
def test_words_whose_case_is_meant_stay_apart(read, pair):
    assert read("x,y\n" + "1,{0}\n2,{1}\n3,{1}\n".format(*pair) * 5).classes.tolist() == pair


def test_a_column_that_counts_the_rows_is_announced(read):
    with pytest.warns(UserWarning) as heard:
        read("serial,age,year,y\n" + "".join(f"{k + 1},{k + 18},{k + 1990},{k // 9}\n" for k in range(17)))
    assert [str(one.message) for one in heard] == ["the column 'serial' counts the rows; `ignore=` leaves it out"]


@pytest.mark.parametrize("note", ["plain", "two\nlines,NA,"])
def test_the_gaps_of_r(read, note):
    content = f'"","land","t","n","y"\n"1","NA","{note}",NA,"a"\n"2",NA,NA,1e-3,"b"\n"3","ZA","x",2,NA'
    events = read(content, unlabelled="drop")
    assert [cells(events, name) for name in ("land", "t", "n")] == [["NA", None], [note, None], [None, 0.001]]


def test_a_class_that_may_be_a_gap_is_announced(read):
    with pytest.warns(UserWarning, match="'NA' is read as a class"):
        assert read("x,y\n1,EU\n2,NA\n").classes.tolist() == ["EU", "NA"]


def test_whole_numbers_that_floats_would_merge_are_codes(read):
    events = read(f"x,z,y\n{2**53},{2**60},a\n{2**53 + 1},{2**61},b\n")
    assert cells(events, "x") == [str(2**53), str(2**53 + 1)] and cells(events, "z") == [2**60, 2**61]


def test_data_beside_prose(read, tmp_path):
    (tmp_path / "t.names").write_text(
        "1. Title: Flowers\n\n2. Sources:\n (a) Creator: nobody\n\nlength: continuous.\nEnd: yes"
    )
    content = "5.1,3.5,setosa\n7,3.2,versicolor\n"
    with pytest.raises(ValueError, match="header=0"):
        read(content, "t.data")
    assert read(content, "t.data", header=0) == read(content, header=0)


def test_the_additions_of_c50(read, tmp_path):
    names = "y.\ncase weight: continuous.\nat: time.\nn: continuous.\ng: [ordered] lo, hi.\nk: a, N/A.\ny: p, q.\n"
    (tmp_path / "t.names").write_text(names)
    events = read("2,01:00:30,N/A,hi,N/A,p\n4,N/A,7,N/A,a,q\n?,23:00:00,1,lo,a,p\n", "t.data")
    assert events.weights.tolist() == [2, 4, 3] and events.schema[2] == Attribute("g", ("lo", "hi"), is_ordered=True)
    rows = [[3630, None, 82800], [None, 7, 1], ["hi", None, "lo"], ["N/A", "a", "a"]]
    assert [cells(events, name) for name in events.attributes] == rows


def parquet(columns, **options):
    pa.parquet.write_table(pa.table(columns), saved := io.BytesIO(), **options)
    return saved.getvalue()


def test_parquet_from_spark(read, tmp_path):
    days = np.array(["9999-12-31", "2024-01-02"], "M8[us]")
    content = parquet({"until": days, "y": [0, 1]}, use_deprecated_int96_timestamps=True, store_schema=False)
    (events := read(content, "t.parquet")).save(tmp_path / "e.csv")
    assert cells(events, "until") == list(map(pd.Timestamp, days))
    assert read_events(tmp_path / "e.csv", weight="weight") == events
    with pytest.raises(ValueError, match=r"row 2, column 'n': .*too long"):
        read(parquet({"n": [2**53, 2**53 + 1, None], "y": [0, 1, 0]}), "t.parquet")


def test_a_struct_is_shares_only_on_request(read):
    content = parquet({"at": [{"lat": 1, "lon": 3}] * 2, "y": [{"a": 1, "b": 3}, {"a": 2}]})
    with pytest.raises(ValueError, match="'at' is nested"):
        read(content, "t.parquet")
    events = read(content, "t.parquet", categorical="at")
    assert cells(events, "at")[0] == {"lat": 0.25, "lon": 0.75} and events.labels.tolist() == ["b", "a"]


def test_parquet_keeps_an_order(read):
    orders = {"n": (1, 2), "t": ("lo", "hi")}
    frame = pd.DataFrame({name: pd.Categorical(one, one, ordered=True) for name, one in orders.items()})
    expected = tuple(Attribute(name, one, is_ordered=True) for name, one in orders.items())
    assert read(frame.assign(y=[0, 1]).to_parquet(), "t.parquet").schema == expected


def ods(*rows):
    """An OpenDocument sheet. A cell is its text, or its text and the attributes of its tag."""
    tags = ""
    for row in rows:
        tags += "<table:table-row>"
        for text, more in (cell if isinstance(cell, tuple) else (cell, "") for cell in row):
            value = f'office:value-type="string"><text:p>{text}</text:p' if text else ""
            tags += f"<table:table-cell {more} {value}></table:table-cell>"
        tags += "</table:table-row>"
    spaces = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="one">{tags}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )
    return saved.getvalue()


def test_ods(read):
    merged = ("Lyon", 'table:number-rows-spanned="2"')
    content = ods(["n", "town", "y"], ["1", merged, "a"], ["2", "", "b"])
    assert read(content, "t.ods") == read("n,town,y\n1,Lyon,a\n2,Lyon,b\n")
    with pytest.raises(ValueError, match="limit"):
        read(ods([("far", 'table:number-columns-repeated="100000000"')]), "t.ods")
