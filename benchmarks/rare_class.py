"""How well each tree finds a class of 1% of the rows: `python -m benchmarks.rare_class DATA_FOLDER`."""

import numpy as np
import pandas as pd

from benchmarks.learners import ours, peers
from benchmarks.quality import arguments, chosen
from benchmarks.tables import Table, print_markdown
from uchoo_nb.metrics import average_precision

SHARE = 0.01
LEAST_ROWS = 2000  # fewer would leave too few rows of the rare class to learn from
DRAWS = 3  # so few rows are kept that it matters which


def class_to_thin(table: Table) -> int:
    """The smallest class that has rows to spare. A fixed rule, so that nobody picks a class that suits us."""
    counts = np.bincount(table.y)
    return int(np.where(counts > 2 * SHARE * len(table.y), counts, np.inf).argmin())


def thinned(table: Table, rare: int, seed: int) -> Table:
    """The table without all but a random few rows of class `rare`, which then make up SHARE of it."""
    keep = table.y != rare
    wanted = round(keep.sum() * SHARE / (1 - SHARE))
    keep[np.random.default_rng(seed).choice(np.flatnonzero(~keep), wanted, replace=False)] = True
    return Table(table.name, table.X[keep], table.y[keep], table.fold[keep])


def main() -> None:
    learners, tables = chosen(arguments(__doc__).parse_args(), ours() | peers())
    large = [table for table in tables if len(table.y) >= LEAST_ROWS]
    rare = {table.name: class_to_thin(table) for table in large}
    tables = [thinned(table, rare[table.name], seed) for table in large for seed in range(DRAWS)]
    rows = [
        (name, table.name, 100 * average_precision(table.y == rare[table.name], proba[:, rare[table.name]].round(12)))
        for name, learner in learners.items()
        for table, (proba, *_) in zip(tables, learner(tables), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["Average precision", "set", "value"])
    by_set = frame.pivot_table("value", "Average precision", "set", sort=False)
    print_markdown(pd.concat([by_set.mean(axis=1).rename("Mean"), by_set], axis=1), digits=1)


if __name__ == "__main__":
    main()
