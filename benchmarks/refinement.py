"""Measures what a summary and `refine` remember: python -m benchmarks.refinement DATA_FOLDER [GROUP]

Each set of `GROUP/*.parquet` (by default `uci`) has its ten folds dealt out as 50%, 20% and a test of 30%, in five
rotations. One part is old, and only its summary or its tree is left when the other comes. Errors are in per cent,
and "Leaves" is the size of the summary's tree as a multiple of that of all rows. With `time` in the place of
the folder, it times made-up tables.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.rules import show
from benchmarks.timing import seconds
from benchmarks.workloads import synthetic
from uchoo_nb import Events, UChooClassifier, summarize


def error(model: UChooClassifier, test: Events) -> float:
    return 100 * (1 - model.score(test))


def sizes(summary: Events, model: UChooClassifier, whole: UChooClassifier) -> dict[str, float]:
    return {"Events": len(summary), "Leaves": model.n_leaves_ / whole.n_leaves_}


def both_splits(events: Events, fold: NDArray[Any]) -> Iterator[dict[str, Any]]:
    parts, test = {50: events[fold < 5], 20: events[(fold >= 5) & (fold < 7)]}, events[fold >= 7]
    trees = {share: UChooClassifier().fit(part) for share, part in parts.items()}
    whole = UChooClassifier().fit(events[fold < 7])
    for old, new in [(50, 20), (20, 50)]:
        summary = summarize(parts[old])
        models = {"Old tree": trees[old], "New rows alone": trees[new], "refine": trees[old].refine(parts[new])}
        models |= {"Summary": UChooClassifier().fit(Events.concat([summary, parts[new]])), "All rows": whole}
        errors = {name: error(model, test) for name, model in models.items()}
        yield {"Split": f"{old}% then {new}%", **errors, **sizes(summary, models["Summary"], whole)}


def in_a_row(events: Events, fold: NDArray[Any]) -> dict[str, Any]:
    """A first batch and ten more, each an eleventh of the rows outside the test."""
    training, test = events[fold < 7], events[fold >= 7]
    batch = np.random.default_rng(0).permutation(len(training)) % 11
    known = training[batch == 0]
    refined = UChooClassifier().fit(known)
    for step in range(1, 11):
        summary = summarize(known, min_weight=min(5, known.total_weight))
        known, refined = Events.concat([summary, training[batch == step]]), refined.refine(training[batch == step])
    models = {"refine": refined, "Summaries": UChooClassifier().fit(known), "All rows": UChooClassifier().fit(training)}
    return {name: error(model, test) for name, model in models.items()} | sizes(
        summary, models["Summaries"], models["All rows"]
    )


def main(folder: Path, group: str = "uci") -> None:
    splits: list[dict[str, Any]] = []
    chains: list[dict[str, Any]] = []
    for path in sorted(folder.glob(f"{group}/*.parquet")):
        frame = pd.read_parquet(path)
        fold, events = frame["fold"].to_numpy(), Events.from_frame(frame, "class", ignore="fold")
        size = {"Set": path.stem, "Rows": "over 1,500" if len(frame) > 1500 else "up to 1,500"}
        for turned in ((fold + turn) % 10 for turn in range(0, 10, 2)):
            splits += [size | row for row in both_splits(events, turned)]
            chains.append(size | in_a_row(events, turned))
    if not splits:
        sys.exit(f"{folder} has no {group}/*.parquet")
    once, often = (pd.DataFrame(rows) for rows in (splits, chains))
    means = pd.concat([once, once.assign(Rows="any")]).groupby(["Split", "Rows"]).mean(numeric_only=True)
    gap = (means["Old tree"] - means["All rows"]).where(lambda gap: gap > 0.1)  # a share of less would be noise
    for name in ("refine", "Summary"):
        means[f"Gap closed: {name}"] = (means["Old tree"] - means[name]) / gap
    show(means)
    print(f"\nAfter ten batches, on {often['Set'].nunique()} sets:")
    show(pd.concat([often, often.assign(Rows="any")]).groupby("Rows").mean(numeric_only=True))
    print("\nThe sets on which ten summaries lose most:")
    sets = often.groupby("Set")[["Summaries", "All rows"]].mean()
    show(sets.loc[(sets["Summaries"] - sets["All rows"]).nlargest(5).index])


def timing() -> None:
    found = {}
    for rows in (10_000, 100_000, 1_000_000):
        X, y = synthetic(rows)
        summary = summarize(X, y)
        calls = {"summarize": partial(summarize, X, y), "fit the summary": partial(UChooClassifier().fit, summary)}
        calls["fit the rows"] = partial(UChooClassifier().fit, X, y)
        found[rows] = {"Events": len(summary)} | {name: min(map(seconds, [call] * 2)) for name, call in calls.items()}
    print("\nSeconds, on 20 numbers:")
    show(pd.DataFrame(found).T.rename_axis("Rows"))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    timing() if sys.argv[1] == "time" else main(Path(sys.argv[1]), *sys.argv[2:3])
