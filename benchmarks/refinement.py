"""Measures what `refine` gains: python -m benchmarks.refinement DATA_FOLDER

Each set's ten folds are dealt out as 50%, 20% and a test of 30%, in five rotations. A tree of one part is refined with
the other. Figures are errors in per cent. "Even fill" is a plain fit on `to_events()` and the new rows.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.tables import print_markdown
from uchoo_nb.data.events import Events
from uchoo_nb.model.estimator.classifier import UChooClassifier


def error(model: UChooClassifier, test: Events) -> float:
    return 100 * (1 - model.score(test))


def both_splits(events: Events, fold: NDArray[Any]) -> Iterator[dict[str, Any]]:
    parts, test = {50: events[fold < 5], 20: events[(fold >= 5) & (fold < 7)]}, events[fold >= 7]
    trees = {share: UChooClassifier().fit(part) for share, part in parts.items()}
    whole = UChooClassifier().fit(events[fold < 7])
    for old, new in [(50, 20), (20, 50)]:
        even = UChooClassifier().fit(Events.concat([trees[old].to_events(), parts[new]]))
        models = {"Old tree": trees[old], "New rows alone": trees[new], "Even fill": even}
        models |= {"Refined": trees[old].refine(parts[new]), "All rows": whole}
        yield {"Split": f"{old}% then {new}%", **{name: error(model, test) for name, model in models.items()}}


def in_a_row(events: Events, fold: NDArray[Any]) -> Iterator[dict[str, Any]]:
    """A first tree and ten refinements, each with an eleventh of the rows outside the test."""
    training, test = events[fold < 7], events[fold >= 7]
    batch, model = np.random.default_rng(0).permutation(len(training)) % 11, UChooClassifier()
    for step in range(11):
        start = time.perf_counter()
        model = model.refine(training[batch == step]) if step else model.fit(training[batch == 0])
        seconds, whole = time.perf_counter() - start, UChooClassifier().fit(training[batch <= step])
        yield {
            "Refinements": step,
            "Error": error(model, test),
            "Error, all rows": error(whole, test),
            "Leaves": model.n_leaves_,
            "Leaves, all rows": whole.n_leaves_,
            "Milliseconds": 1000 * seconds,
        }


def main(folder: Path) -> None:
    splits: list[dict[str, Any]] = []
    chains: list[dict[str, Any]] = []
    for path in sorted(folder.glob("uci/*.parquet")):
        frame = pd.read_parquet(path)
        fold, events = frame["fold"].to_numpy(), Events.from_frame(frame, "class", ignore="fold")
        splits += [
            {"Set": path.stem, **row} for turn in range(0, 10, 2) for row in both_splits(events, (fold + turn) % 10)
        ]
        chains += in_a_row(events, fold)
    if not splits:
        sys.exit(f"{folder} has no uci/*.parquet")
    sets = pd.DataFrame(splits).groupby(["Split", "Set"], sort=False).mean()
    means = sets.groupby("Split", sort=False).mean()
    better = means[["Old tree", "New rows alone"]].min(axis=1)
    means["Gap closed (target 0.5)"] = (better - means["Refined"]) / (better - means["All rows"])
    print_markdown(means)
    print(f"\nMeans over {len(sets) // 2} sets, refining ten times in a row:")
    print_markdown(pd.DataFrame(chains).groupby("Refinements").mean())


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else sys.exit(__doc__)
