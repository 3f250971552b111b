"""Trees of 8 and 16 leaves beside their peers': `python -m benchmarks.small_trees DATA_FOLDER`."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier

from benchmarks.learners import Learner, estimator, optimal_peers
from benchmarks.quality import arguments, chosen, means, measure_all
from benchmarks.tables import print_markdown
from uchoo_nb import UChooClassifier


def of_size(leaves: int) -> dict[str, Learner]:
    models = {
        f"crisp({leaves})": UChooClassifier.crisp(leaves),
        f"default, {leaves} leaves": UChooClassifier(max_leaves=leaves),
        f"scikit-learn, {leaves} leaves": DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0),
    }
    return {name: partial(estimator, model) for name, model in models.items()}


def main() -> None:
    args = arguments(__doc__).parse_args()
    figures = measure_all(*chosen(args, of_size(8) | optimal_peers() | of_size(16)))
    print_markdown(means(figures))
    print_markdown(figures["Error"].unstack("Learner", sort=False))


if __name__ == "__main__":
    main()
