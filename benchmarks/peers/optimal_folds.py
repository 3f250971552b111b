"""Cross-validates an optimal tree of depth 3. Arguments: ConTree or STreeD, then the tables that learners.py wrote."""

import sys

import numpy as np
import pandas as pd
from pycontree import ConTree
from pystreed import STreeDClassifier

solver, *tables = sys.argv[1:]
for table in tables:
    rows = pd.read_csv(f"{table}.csv", na_values="?")
    folds, y = rows.pop("fold").to_numpy(), pd.factorize(rows.pop("class"), sort=True)[0]
    X = pd.get_dummies(rows, dummy_na=True, dtype=float)
    answers, sizes = np.zeros((len(y), y.max() + 1)), []
    for fold in np.unique(folds):
        test = folds == fold
        filled = X.fillna(X[~test].median()).fillna(0)  # neither solver takes gaps
        classes, labels = np.unique(y[~test], return_inverse=True)
        if solver == "ConTree":
            tree = ConTree(max_depth=3, complexity_cost=0.002, time_limit=3).fit(filled[~test].to_numpy(), labels)
            leaves, predicted = tree.get_num_leaf_nodes(), tree.predict(filled[test].to_numpy())
        else:
            tree = STreeDClassifier("cost-complex-accuracy", max_depth=3, cost_complexity=0.002, n_thresholds=10)
            leaves, predicted = tree.fit(filled[~test], labels).get_n_leaves(), tree.predict(filled[test])
        answers[test, classes[predicted]] = 1
        sizes.append((leaves, 0, 2 * leaves - 1))
    pd.DataFrame(answers).to_csv(f"{table}.answers", header=False)
    pd.DataFrame(sizes).to_csv(f"{table}.sizes", header=False, index=False)
