"""The other trees that ours is timed against, and their input made ready."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import ydf
from lightgbm import LGBMClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from benchmarks.timing import Job


def sklearn_tree() -> Any:
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def as_numbers(X: Any) -> Any:
    """What scikit-learn needs: one-hot columns, or codes for over 100 outcomes. Making them is not timed."""
    if isinstance(X, np.ndarray):
        return X
    wide = [name for name in X.select_dtypes(exclude="number") if X[name].nunique() > 100]
    return pd.get_dummies(X.assign(**{name: pd.factorize(X[name])[0] for name in wide})).astype(float)


def boosters(leaves: int) -> dict[str, Any]:
    """One round of LightGBM and of XGBoost, which for two classes is one tree, of at most so many `leaves`."""
    leaves, one_tree = max(leaves, 2), {"n_estimators": 1, "learning_rate": 1}
    best_first = {"grow_policy": "lossguide", "max_depth": 0, "min_child_weight": 0.5}
    return {
        "LightGBM": LGBMClassifier(num_leaves=leaves, min_child_samples=2, verbose=-1, **one_tree),
        "XGBoost": XGBClassifier(max_leaves=leaves, **best_first, **one_tree),
    }


class Cart:
    """YDF's tree, grown in full to leaves of two rows, for tables that `columns` has prepared."""

    @staticmethod
    def columns(X: Any) -> dict[str, Any]:
        return {
            f"x{j}": column.to_numpy() if column.dtype.kind in "fiu" else column.astype(object).fillna("").to_numpy("S")
            for j, (_, column) in enumerate(pd.DataFrame(X).items())
        }

    def fit(self, columns: dict[str, Any], y: Any, weights: Any = None) -> "Cart":
        data = columns | {"y": np.asarray(y)} | ({} if weights is None else {"w": weights})
        options = {"max_depth": -1, "min_examples": 2, "validation_ratio": 0.0, "weights": "w" if "w" in data else None}
        self.model = ydf.CartLearner(label="y", **options).train(data, verbose=0)
        return self

    def predict(self, columns: dict[str, Any]) -> Any:
        return self.model.predict_class(columns, use_slow_engine=True).astype(int)


def peer_fits(X: Any, y: Any, weights: Any = None) -> dict[str, Job]:
    """A fit by scikit-learn's tree and one by YDF's."""
    return {
        "scikit-learn": partial(sklearn_tree().fit, as_numbers(X), y, weights),
        "YDF": partial(Cart().fit, Cart.columns(X), y, weights),
    }
