"""Times `contributions` beside shap's TreeExplainer, on hard trees with the same number of leaves.

Usage: python -m benchmarks.reasons
"""

from collections.abc import Iterator
from functools import partial

import shap
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import Result, print_table, race
from uchoo_nb import UChooClassifier


def results() -> Iterator[Result]:
    X, y = make_classification(100_000, 20, n_informative=10, flip_y=0.05, random_state=0)
    for leaves, rows in [(8, 100), (8, 100_000), (64, 20_000), (500, 2000)]:
        ours = UChooClassifier.c45(max_leaves=leaves).fit(X[:20_000], y[:20_000])
        theirs = shap.TreeExplainer(DecisionTreeClassifier(max_leaf_nodes=ours.n_leaves_).fit(X[:20_000], y[:20_000]))
        peers = {"shap": partial(theirs.shap_values, X[:rows], check_additivity=False)}
        yield race(f"reasons, {rows:,} rows, {ours.n_leaves_} leaves", partial(ours.contributions, X[:rows]), peers)


if __name__ == "__main__":
    print_table(results())
