"""Counts the rows on which `to_sql` and `decide` differ: python -m benchmarks.sql_agreement DATA_FOLDER

Each set's trees are fitted without fold 0. They score that fold as it is, and again with a tenth of its cells made NULL
and a tenth of its text replaced by an outcome that no tree has seen.
"""

import sys
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.databases import disagreements, in_duckdb, in_postgres, in_sqlite, postgres_programs, postgres_server
from uchoo_nb import UChooClassifier
from uchoo_nb.data.encoding import NewOutcomesWarning

LEARNERS: dict[str, Any] = {"default": UChooClassifier, "crisp": UChooClassifier.crisp}
LEARNERS |= {"paper": UChooClassifier.paper, "c45": UChooClassifier.c45}


def queries(held_out: pd.DataFrame) -> pd.DataFrame:
    rng, damaged = np.random.default_rng(0), {}
    for name, column in held_out.head(300).items():
        if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
            column = column.astype("string").mask(rng.random(len(column)) < 0.1, "never seen")
        damaged[name] = column.mask(rng.random(len(column)) < 0.1)
    return pd.concat([held_out, pd.DataFrame(damaged)], ignore_index=True).reset_index(names="row key")


def options(label: Any) -> list[dict[str, Any]]:
    threshold = {"pos_label": label, "threshold": 0.25}
    return [
        {},
        {"leaf_filter": 0.02},
        {"min_confidence": 0.8},
        {"referral_cost": 0.3},
        {"leaf_filter": 0.01, "min_confidence": 0.4, **threshold},
    ]


def main(folder: Path) -> int:
    if (programs := postgres_programs()) is None:
        sys.exit("PostgreSQL's server is not installed")
    warnings.simplefilter("ignore", NewOutcomesWarning)
    compared, different = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    with postgres_server(programs) as connection:
        databases: dict[str, Any] = {"SQLite": in_sqlite, "DuckDB": in_duckdb}
        databases["PostgreSQL"] = partial(in_postgres, connection)
        for path in (paths := sorted(folder.glob("uci/*.parquet"))):
            X = pd.read_parquet(path)
            y, is_training = X.pop("class"), X.pop("fold") > 0
            rows = queries(X[~is_training])
            for learner, make in LEARNERS.items():
                model = make().fit(X[is_training], y[is_training])
                for chosen in options(model.classes_[-1]):
                    query, decisions = model.to_sql("cases", "row key", **chosen), model.decide(rows, **chosen)
                    for database, run in databases.items():
                        compared[learner, database] += len(rows)
                        different[learner, database] += disagreements(run(rows, "cases", query), decisions)
    print(f"| Learner | Database | Decisions on {len(paths)} sets | Different |\n| --- | --- | --: | --: |")
    for (learner, database), count in compared.items():
        print(f"| {learner} | {database} | {count:,} | {different[learner, database]} |")
    return int(different.total() > 0 or not paths)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if sys.argv[1:] else __doc__)
