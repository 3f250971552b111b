"""Measures whether rules hold: python -m benchmarks.rules DATA_FOLDER [obedience] [leaves] [help] [time]

The tables are `uci/*.parquet` and `field/*.parquet`, cut to 3,000 rows, with half of the folds for training. A random
rule has one to three conditions that some row meets, and covers 2% to 40% of the rows. Half of the rules name the
class that is commonest among the rows that they cover, and half another. They reach `fit` in three ways in turn.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.tables import print_markdown
from benchmarks.timing import seconds
from benchmarks.workloads import synthetic
from uchoo_nb import ANY, Events, UChooClassifier, above, below, between
from uchoo_nb.data.cells import Kind, Spread
from uchoo_nb.model.rules.reading import RuleWarning

Cells = dict[str, Any]
Row = dict[str, Any]
LEARNERS: dict[str, Callable[[], UChooClassifier]] = {"default": UChooClassifier, "crisp()": UChooClassifier.crisp}
WAYS = ("rules=", "concat, ANY", "concat, left out")


def show(frame: pd.DataFrame) -> None:
    """Print a table whose index may have several levels."""
    labels = [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in frame.index]
    print_markdown(frame.set_axis(pd.Index(labels, name=", ".join(map(str, frame.index.names)))).rename(columns=str))


def covers(cells: Cells, X: pd.DataFrame) -> NDArray[np.bool_]:
    """The rows that a rule covers, worked out by pandas alone."""
    covered = np.ones(len(X), bool)
    for name, cell in cells.items():
        if not isinstance(cell, Spread):
            covered &= X[name].isin(list(cell)).to_numpy()
        elif cell.kind == Kind.BETWEEN:
            covered &= X[name].between(cell.first, cell.second).to_numpy()
        else:
            covered &= (X[name] > cell.first if cell.kind == Kind.ABOVE else X[name] < cell.first).to_numpy()
    return covered


def random_cell(column: pd.Series, value: Any, rng: np.random.Generator) -> Any:
    """A condition that `value` meets, with bounds that occur in the column."""
    known = column.dropna()
    if not pd.api.types.is_numeric_dtype(column):
        return dict.fromkeys([value, *rng.choice(known.unique(), rng.integers(2))], 1)
    low, high = (rng.choice(side) if len(side) else None for side in (known[known < value], known[known > value]))
    cells = [above(low)] if low is not None else []
    cells += [below(high)] if high is not None else []
    cells.append(between(value if low is None else low, value if high is None else high))
    return cells[rng.integers(len(cells))]


def random_rule(X: pd.DataFrame, rng: np.random.Generator, least: float = 0.02, most: float = 0.4) -> Cells:
    while True:
        row = X.iloc[rng.integers(len(X))].dropna()
        names = rng.choice(row.index, min(rng.integers(1, 4), len(row)), replace=False)
        cells = {str(name): random_cell(X[name], row[name], rng) for name in names}
        if least <= covers(cells, X).mean() <= most:
            return cells


def sheet(rules: list[Cells], rows: Events, fill: bool = False) -> Events:
    """Rules, each with its `class` and `weight`, as events. With `fill` their other cells are `ANY`."""
    others = dict.fromkeys(rows.attributes, ANY) if fill else {}
    return Events.from_frame(pd.DataFrame([others | rule for rule in rules]), "class", weight="weight")


def fitted_with(model: UChooClassifier, rows: Events, rule: Cells, way: str) -> UChooClassifier:
    if way == "rules=":
        return model.fit(rows, rules=sheet([rule], rows))
    return model.fit(Events.concat([rows, sheet([rule], rows, fill="ANY" in way)]))


def slivers(model: UChooClassifier, X: pd.DataFrame) -> int:
    """The cuts in columns of whole numbers that lie neither on a whole number nor halfway between two."""
    tree, count = model.fitted_.tree, 0
    for test in map(tree.test, np.flatnonzero(~tree.is_leaf)):
        if not test.routes and not (X.iloc[:, test.attribute].to_numpy() % 1 > 0).any():
            count += abs(test.cut) < 1e300 and abs(2 * test.cut - round(2 * test.cut)) > 1e-9
    return count


def tables(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Each table's group, and its two halves."""
    paths = [path for group in ("field", "uci") for path in sorted(folder.glob(f"{group}/*.parquet"))]
    if not paths:
        sys.exit(f"{folder} has no field/*.parquet or uci/*.parquet")
    for path in paths:
        frame = pd.read_parquet(path).sample(frac=1, random_state=0)[:3000]
        is_first = frame.pop("fold") % 2 == 0
        yield path.parent.name, frame[is_first], frame[~is_first]


def trials(training: pd.DataFrame, test: pd.DataFrame, learner: str, count: int, times: list[float]) -> Iterator[Row]:
    """For each random rule and weight: the obedience on new cases, and the rise in the error outside the rule."""
    rng, X = np.random.default_rng(len(training)), training.drop(columns="class")
    rows, cases = Events.from_frame(training, "class"), Events.from_frame(test, "class")
    plain = LEARNERS[learner]().fit(rows)
    was_wrong = plain.predict(cases) != test["class"].to_numpy()
    for number in range(count):
        cells = random_rule(X, rng)
        covered, inside = training["class"][covers(cells, training)], covers(cells, test)
        rivals = [label for label in rows.classes if label != covered.mode()[0]]
        answer = rng.choice(rivals) if number % 2 else covered.mode()[0]
        for factor in times:
            rule = cells | {"class": answer, "weight": factor * len(covered)}
            model = fitted_with(LEARNERS[learner](), rows, rule, WAYS[number % 3]) if factor else plain
            said = model.predict(cases)
            yield {
                "Rule": "against the data" if number % 2 else "with the data",
                "Weight": factor,
                "Obeyed": 100 * np.mean(said[inside] == answer) if inside.any() else np.nan,
                "Error outside": 100 * np.mean(1.0 * (said != test["class"].to_numpy())[~inside] - was_wrong[~inside]),
                "Leaves": model.n_leaves_ / plain.n_leaves_,
                "Slivers": slivers(model, X),
            }


def room(training: pd.DataFrame, test: pd.DataFrame, count: int) -> Iterator[Row]:
    """The rise in the error outside a rule, against `crisp()` without it, when the leaves are fewer or more."""
    rng, X = np.random.default_rng(len(training)), training.drop(columns="class")
    rows, cases = Events.from_frame(training, "class"), Events.from_frame(test, "class")
    plain = UChooClassifier.crisp().fit(rows)
    for _ in range(count):
        cells = random_rule(X, rng)
        covered, others = covers(cells, training), cases[~covers(cells, test)]
        rule = sheet([cells | {"class": rng.choice(rows.classes), "weight": 10 * covered.sum()}], rows)
        models = {"7, for the other rows alone": UChooClassifier.crisp(7).fit(rows[~covered])}
        models |= {f"{most}, with the rule": UChooClassifier.crisp(most).fit(rows, rules=rule) for most in (8, 12, 16)}
        before = plain.score(others)
        yield {name: 100 * (before - model.score(others)) for name, model in models.items()}


def leaves(folder: Path) -> None:
    found = [{"Tables": group} | row for group, *halves in tables(folder) for row in room(*halves, 8)]
    print("\nThe rise in the error outside a rule of ten times its rows' weight, by the leaves that crisp() may have:")
    show(pd.DataFrame(found).groupby("Tables").mean())


def without_rows(training: pd.DataFrame, test: pd.DataFrame, learner: str, count: int) -> Iterator[Row]:
    """The obedience to rules of weight 30, when every training row that they cover is withheld."""
    rng = np.random.default_rng(len(test))
    for number in range(count):
        cells = random_rule(test.drop(columns="class"), rng)
        rows = Events.from_frame(training[~covers(cells, training)], "class")
        rule = cells | {"class": rng.choice(rows.classes), "weight": 30}
        model = fitted_with(LEARNERS[learner](), rows, rule, WAYS[number % 3])
        yield {"Obeyed": 100 * np.mean(model.predict(test[covers(cells, test)]) == rule["class"])}


def obedience(folder: Path) -> None:
    found, empty = list[Row](), list[Row]()
    for group, training, test in tables(folder):
        for learner in LEARNERS:
            labels = {"Learner": learner, "Tables": group}
            found += [labels | row for row in trials(training, test, learner, 8, [0, 0.5, 10, np.inf])]
            empty += [labels | row for row in without_rows(training, test, learner, 3)]
    results = pd.DataFrame(found)
    print(f"{len(results) // 8} rules. Per cent obeyed, by weight as a multiple of the covered rows':")
    show(results.pivot_table("Obeyed", ["Learner", "Rule"], "Weight"))
    print("\nThe least obedience to any one rule, and the cuts between values that cannot occur:")
    show(results[results["Weight"] >= 10].groupby(["Learner", "Weight"]).agg({"Obeyed": "min", "Slivers": "sum"}))
    print("\nAt ten times the weight: the rise in the error outside the rule, in points, and the factor in leaves:")
    show(results[results["Weight"] == 10].groupby(["Learner", "Tables"])[["Error outside", "Leaves"]].mean())
    print(f"\n{len(empty) // 2} rules of weight 30 about a region without rows:")
    show(pd.DataFrame(empty).groupby("Learner")["Obeyed"].agg(["mean", "min"]))


def true_rules(known: pd.DataFrame, other: pd.DataFrame, learner: str) -> Iterator[Row]:
    """The errors with an expert's rules, some rows, and both. The expert knows the leaves of a tree of eight."""
    leaves = UChooClassifier.crisp(8).fit(Events.from_frame(known, "class")).to_events()
    heaviest = leaves[np.argsort(-leaves.weights, kind="stable")[:4]]
    sheets = {"all, at their own weights": leaves, "all, at 30 each": leaves.with_weights(30)}
    for name, rules in (sheets | {"the four heaviest, at 30 each": heaviest.with_weights(30)}).items():
        test = Events.from_frame(other[300:], "class")
        alone = LEARNERS[learner]().fit(rules).score(test)
        for size in (30, 100, 300):
            rows = Events.from_frame(other[:size], "class")
            scores = {"Rules": alone, "Rows": LEARNERS[learner]().fit(rows).score(test)}
            scores["Both"] = LEARNERS[learner]().fit(rows, rules=rules).score(test)
            yield {"Leaves as rules": name, "Size": size} | {key: 100 - 100 * score for key, score in scores.items()}


def helping(folder: Path) -> None:
    halves = [(one, other) for _, one, other in tables(folder) if len(one) > 420]
    found = [
        {"Learner": learner} | row for pair in halves for learner in LEARNERS for row in true_rules(*pair, learner)
    ]
    print(f"\nErrors in per cent on {len(halves)} tables, with rules from one half and rows from the other:")
    show(pd.DataFrame(found).groupby(["Learner", "Leaves as rules", "Size"], sort=False).mean())


def timing(_: Path) -> None:
    values, y = synthetic(100_000)
    X, rng, found = pd.DataFrame(values).add_prefix("x"), np.random.default_rng(0), []
    rows, regions = (
        Events.from_frame(X.assign(**{"class": y}), "class"),
        [random_rule(X[:2000], rng) for _ in range(100)],
    )
    weights = {"30": [30] * 100, "ten times its rows": [10 * covers(cells, X).sum() for cells in regions]}
    for learner, make in LEARNERS.items():
        plain = min(seconds(lambda make=make: make().fit(rows)) for _ in range(4))
        for name, each in weights.items():
            written = [cells | {"class": rng.choice(y), "weight": w} for cells, w in zip(regions, each, strict=True)]
            rules = sheet(written, rows, fill=True)
            taken = min(seconds(lambda make=make, rules=rules: make().fit(rows, rules=rules)) for _ in range(3))
            found.append({"Learner": learner, "Weight": name, "Rows": plain, "Both": taken, "Ratio": taken / plain})
    print("\nSeconds to fit 100,000 rows, without and with 100 rules:")
    show(pd.DataFrame(found).set_index(["Learner", "Weight"]))


PARTS = {"obedience": obedience, "leaves": leaves, "help": helping, "time": timing}

if __name__ == "__main__":
    if not sys.argv[1:] or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    warnings.simplefilter("ignore", RuleWarning)
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]))
