"""What each ingredient of the default learner is worth: `python -m benchmarks.ingredients DATA_FOLDER`."""

from functools import partial
from typing import Any

from benchmarks.learners import estimator
from benchmarks.quality import arguments, chosen, means, measure_all
from benchmarks.tables import print_markdown
from uchoo_nb import UChooClassifier

CHANGES: list[dict[str, Any]] = [
    {},
    {"softness": 0},
    {"group_outcomes": False},
    {"criterion": "c45"},
    {"missing": "spread"},
    {"smoothing": 0},
    {"leaf_cost": 1.5, "smoothing": 2},
    {"leaf_cost": 4, "smoothing": 2},
]


def main() -> None:
    models = [UChooClassifier(**change) for change in CHANGES]
    learners = {f"`{model}`": partial(estimator, model) for model in models}
    print_markdown(means(measure_all(*chosen(arguments(__doc__).parse_args(), learners))))


if __name__ == "__main__":
    main()
