"""The cost of the answers, at 5 for missing the rarer class: `python -m benchmarks.costs DATA_FOLDER`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from benchmarks.learners import columns_for
from benchmarks.quality import arguments, chosen
from benchmarks.tables import Table, print_markdown
from uchoo_nb import UChooClassifier

MISS = 5
BASELINE = "scikit-learn, 10 leaves, class_weight"
MODELS: dict[str, Callable[[dict[int, int]], Any]] = {
    BASELINE: lambda costs: DecisionTreeClassifier(max_leaf_nodes=10, class_weight=costs, random_state=0),
    "default, costs": lambda costs: UChooClassifier(costs=costs),
    "crisp(10), costs": lambda costs: UChooClassifier.crisp(10, costs=costs),
    "default, class_weight": lambda costs: UChooClassifier(class_weight=costs),
}


def mean_cost(make: Callable[[dict[int, int]], Any], table: Table) -> float:
    rare = int(np.bincount(table.y).argmin())
    model = make({rare: MISS, 1 - rare: 1})
    answers = cross_val_predict(model, columns_for(model, table), table.y, cv=PredefinedSplit(table.fold))
    return float(np.mean((answers != table.y) * np.where(table.y == rare, MISS, 1)))


def main() -> None:
    models, tables = chosen(arguments(__doc__).parse_args(), MODELS)
    tables = [table for table in tables if table.y.max() == 1]
    costs = pd.DataFrame(
        {
            name: {table.name: mean_cost(make, table) for table in tables}
            for name, make in ({BASELINE: MODELS[BASELINE]} | models).items()
        }
    )
    relative = costs.div(costs.pop(BASELINE), axis=0)
    relative.loc["mean"] = relative.mean()
    print_markdown(relative.rename_axis("Cost, relative to scikit-learn's"), digits=3)


if __name__ == "__main__":
    main()
