"""Checks `UChooClassifier.c45()` against J48 on each whole set: `python -m benchmarks.j48_trees DATA_FOLDER`."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.learners import Learner, estimator, has_j48, j48
from benchmarks.tables import Table, print_markdown, read_tables
from uchoo_nb import UChooClassifier
from uchoo_nb.model.estimator.policy import likeliest


def describe(pruned: Learner, unpruned: Learner, tables: Sequence[Table]) -> pd.DataFrame:
    """The leaves (empty ones too), nodes and correctly classified training rows of each tree."""
    whole = [table._replace(fold=np.zeros_like(table.fold)) for table in tables]
    rows = [
        (
            table.name,
            prunes,
            sizes["leaves"][0] + sizes["empty"][0],
            sizes["nodes"][0],
            sum(likeliest(proba) == table.y),
        )
        for prunes, learner in ((True, pruned), (False, unpruned))
        for table, (proba, sizes, _) in zip(whole, learner(whole), strict=True)
    ]
    return pd.DataFrame(rows, columns=["set", "pruned", "leaves", "nodes", "correct"]).set_index(["set", "pruned"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--expected", type=Path, help="a CSV of set, pruned, leaves, nodes, correct, in place of a run")
    args = parser.parse_args()
    if not args.expected and not has_j48():
        parser.error("running J48 needs a JDK and Weka; without them, give --expected")
    tables = read_tables(args.data)
    theirs = pd.read_csv(args.expected, index_col=[0, 1]) if args.expected else describe(j48(""), j48("-U"), tables)
    pruned, unpruned = (partial(estimator, UChooClassifier.c45(confidence_factor=cf)) for cf in (0.25, None))
    mine = describe(pruned, unpruned, tables)
    theirs = theirs.loc[mine.index].astype(int)
    differs = (mine != theirs).any(axis=1)
    print(f"{sum(~differs)} of {len(mine)} trees have J48's leaves, nodes and training accuracy.")
    if differs.any():
        print_markdown(mine.join(theirs.add_suffix(" (J48)"))[differs].reset_index("pruned"))


if __name__ == "__main__":
    main()
