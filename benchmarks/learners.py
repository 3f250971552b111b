"""Cross-validates our tree and its peers behind one interface: tables in, held-out probabilities and tree sizes out."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from benchmarks.tables import Table
from uchoo_nb import UChooClassifier

PEERS = Path(__file__).parent / "peers"
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
SIZES = ["leaves", "empty", "nodes"]  # `leaves` leaves out the empty ones


class HeldOut(NamedTuple):
    """What a learner made of one table."""

    proba: NDArray[np.float64]  # rows × classes, each row from the tree that did not see it
    sizes: pd.DataFrame  # the SIZES of each fold's tree
    ranking: NDArray[np.float64] | None = None  # higher for a surer answer; by default, the answer's probability


Learner = Callable[[Sequence[Table]], list[HeldOut]]


def tree_sizes(model: Any) -> tuple[int, int, int]:
    if isinstance(model, DecisionTreeClassifier):
        return model.get_n_leaves(), 0, model.tree_.node_count
    leaves = np.count_nonzero(model.fitted_.leaf_share)
    return int(leaves), model.n_leaves_ - leaves, model.n_nodes_


def columns_for(model: Any, table: Table) -> pd.DataFrame:
    """The attributes. scikit-learn's tree gets a column for each outcome, and one for "missing"."""
    return table.X if isinstance(model, UChooClassifier) else pd.get_dummies(table.X, dummy_na=True, dtype=float)


def estimator(model: Any, tables: Sequence[Table], by_leaf_weight: bool = False) -> list[HeldOut]:
    """Our tree, or scikit-learn's."""
    results = []
    for table in tables:
        X = columns_for(model, table)
        proba, leaf_share, sizes = np.zeros((len(X), table.y.max() + 1)), np.zeros(len(X)), []
        for training, test in table.splits():
            fitted = clone(model).fit(X[training], table.y[training])
            proba[np.ix_(test, fitted.classes_)] = fitted.predict_proba(X[test])
            sizes.append(tree_sizes(fitted))
            if by_leaf_weight:
                leaf_share[test] = fitted.decide(X[test])["leaf_share"]
        results.append(HeldOut(proba, pd.DataFrame(sizes, columns=SIZES), leaf_share if by_leaf_weight else None))
    return results


def write_table(table: Table, stem: Path) -> None:
    """Write `stem`.csv and `stem`.arff: fold, attributes, class. Codes stand for the names, so none needs quotes."""
    frame = table.X.set_axis([f"a{k}" for k in range(table.X.shape[1])], axis=1)
    frame = pd.concat([pd.DataFrame({"fold": table.fold}, frame.index), frame], axis=1)
    frame["class"] = pd.Categorical(table.y)
    header = ["@relation table"]
    for name in frame:
        kind = "numeric"
        if frame[name].dtype == "category":
            outcomes = [f"v{k:06}" for k in range(len(frame[name].cat.categories))]
            frame[name], kind = frame[name].cat.rename_categories(outcomes), f"{{{','.join(outcomes)}}}"
        header.append(f"@attribute {name} {kind}")
    names, rows = frame.to_csv(index=False, na_rep="?", lineterminator="\n").split("\n", 1)
    stem.with_suffix(".csv").write_text(f"{names}\n{rows}")
    stem.with_suffix(".arff").write_text("\n".join([*header, "@data", rows]))


def program(command: Sequence[str | Path], tables: Sequence[Table]) -> list[HeldOut]:
    """A script in `peers`. For each table it writes `.answers` (row number, probabilities) and `.sizes`."""
    with tempfile.TemporaryDirectory() as folder:
        stems = [Path(folder, str(k)) for k in range(len(tables))]
        for table, stem in zip(tables, stems, strict=True):
            write_table(table, stem)
        subprocess.run([*command, *stems], check=True)
        return [
            HeldOut(
                pd.read_csv(stem.with_suffix(".answers"), header=None, index_col=0).sort_index().to_numpy(float),
                pd.read_csv(stem.with_suffix(".sizes"), names=SIZES),
            )
            for stem in stems
        ]


def has_j48() -> bool:
    return WEKA_JAR.exists() and shutil.which("javac") is not None


def runs(*probe: str) -> bool:
    return shutil.which(probe[0]) is not None and subprocess.run(probe, capture_output=True).returncode == 0


def j48(options: str) -> Learner:
    return partial(program, ["java", "-cp", WEKA_JAR, PEERS / "J48Folds.java", options])


def c50(fuzzy: bool) -> Learner:
    return partial(program, ["Rscript", PEERS / "c50_folds.R", str(fuzzy).upper()])


def ours() -> dict[str, Learner]:
    """The default and the two presets. As in the paper, `paper()` ranks answers by the weight of their leaves."""
    return {
        "default": partial(estimator, UChooClassifier()),
        "c45()": partial(estimator, UChooClassifier.c45()),
        "paper()": partial(estimator, UChooClassifier.paper(), by_leaf_weight=True),
    }


def peers() -> dict[str, Learner]:
    """The single-tree peers that are installed, each as it comes and as it is set to rank its answers better."""
    sturdy = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5, random_state=0)
    found: dict[str, Learner] = {
        "scikit-learn": partial(estimator, DecisionTreeClassifier(random_state=0)),
        "scikit-learn, entropy, leaves of 5": partial(estimator, sturdy),
    }
    if has_j48():
        found |= {"J48": j48(""), "J48, unpruned, Laplace": j48("-U -A")}
    else:
        print(f"Skipping J48: it needs a JDK, and Weka at {WEKA_JAR} (or set WEKA_JAR).", file=sys.stderr)
    if runs("Rscript", "-e", "library(C50)"):
        found |= {"C5.0": c50(fuzzy=False), "C5.0, fuzzy": c50(fuzzy=True)}
    else:
        print("Skipping C5.0: it needs Rscript on the PATH, with the package C50.", file=sys.stderr)
    if runs("Rscript", "-e", "library(rpart)"):
        found["rpart"] = partial(program, ["Rscript", PEERS / "rpart_folds.R"])
    else:
        print("Skipping rpart: it needs Rscript on the PATH, with the package rpart.", file=sys.stderr)
    return found


def optimal_peers() -> dict[str, Learner]:
    """The solvers for optimal trees of depth 3. They may live in another environment, since they pin scikit-learn."""
    python = os.environ.get("OPTIMAL_PYTHON", sys.executable)
    if not runs(python, "-c", "import pycontree, pystreed"):
        print("Skipping the optimal trees: they need pycontree and pystreed (or set OPTIMAL_PYTHON).", file=sys.stderr)
        return {}
    return {name: partial(program, [python, PEERS / "optimal_folds.py", name]) for name in ("ConTree", "STreeD")}
