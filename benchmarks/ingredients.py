"""What each ingredient of the default learner is worth: `python -m benchmarks.ingredients DATA_FOLDER`."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.learners import estimator
from benchmarks.quality import means, measure_all
from benchmarks.tables import print_markdown, read_tables
from uchoo_nb import UChooClassifier

CHANGES: list[dict[str, Any]] = [
    {},
    {"softness": 0},
    {"group_outcomes": False},
    {"criterion": "c45"},
    {"smoothing": 0},
    {"leaf_cost": None},
    {"leaf_cost": None, "confidence_factor": 0.25},
    {"leaf_cost": 4},
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    models = [UChooClassifier(**change) for change in CHANGES]
    learners = {f"`{model}`": partial(estimator, model) for model in models}
    print_markdown(means(measure_all(learners, read_tables(parser.parse_args().data))))


if __name__ == "__main__":
    main()
