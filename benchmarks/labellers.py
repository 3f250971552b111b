"""Learning from radiologists' shares or from their majority: `python -m benchmarks.labellers DATA_FOLDER`.

Up to four radiologists rated each lung nodule of LIDC-IDRI for eight characteristics and for malignancy, from 1 to 5.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from benchmarks.tables import print_markdown
from uchoo_nb import Events, UChooClassifier
from uchoo_nb.metrics import accuracy, brier

TARGET = "malignancy"
CATEGORIES = ["internalStructure", "calcification"]
REPEATS = 5


def majority(votes: pd.DataFrame, rated: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """The wide table with all votes on each of `rated` given to the commonest rating.

    Ties are frequent among so few readers. They are drawn by lot: always taking the lower rating would be a bias.
    """
    votes = votes.copy()
    for name in rated:
        group = votes.filter(regex=f"^{name}=")
        winner = (group.to_numpy() + rng.random(group.shape) / 2).argmax(axis=1)
        votes[group.columns] = np.eye(group.shape[1], dtype=int)[winner]
    return votes


def versions(votes: pd.DataFrame, rng: np.random.Generator) -> dict[str, Events]:
    """The same nodules, with ever fewer of the disagreements kept."""
    characteristics = [name for name in votes.columns.str.extract("(.*)=")[0].dropna().unique() if name != TARGET]
    voted_class = majority(votes, [TARGET], rng)
    frames = {
        "shares throughout": votes,
        "majority for the class": voted_class,
        "majority for the attributes": majority(votes, characteristics, rng),
        "majority throughout": majority(voted_class, characteristics, rng),
    }
    return {
        name: Events.from_wide(frame, TARGET, groups="patient", categorical=CATEGORIES)
        for name, frame in frames.items()
    }


def trial(votes: pd.DataFrame, seed: int) -> Iterator[dict[str, str | float]]:
    """Ten folds by patient. All trees are judged against the same two truths: the ratings, and their majority."""
    events = versions(votes, np.random.default_rng(seed))
    readers, voted = events["shares throughout"].class_shares, events["majority throughout"].labels
    folds = list(GroupKFold(10, shuffle=True, random_state=seed).split(votes, groups=votes["patient"]))
    for preset, model in {"default": UChooClassifier(), "c45()": UChooClassifier.c45()}.items():
        for name, version in events.items():
            proba = pd.DataFrame(0.0, readers.index, readers.columns)
            for training, test in folds:
                proba.iloc[test] = model.fit(version[training]).predict_proba(version[test])
            answers = proba.idxmax(axis=1)
            yield {
                "Learned from": f"{preset}, {name}",
                "Error, readers": 100 * (1 - accuracy(readers, answers)),
                "Error, majority": 100 * (1 - accuracy(voted, answers)),
                "Brier, readers": 100 * brier(readers, proba),
                "Brier, majority": 100 * brier(voted, proba),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    votes = pd.read_csv(parser.parse_args().data / "soft" / "lidc-nodules.csv")
    trials = pd.DataFrame(row for seed in range(REPEATS) for row in trial(votes, seed))
    figures = trials.groupby("Learned from", sort=False)
    print(f"Mean ± standard deviation over {REPEATS} draws of the folds and of the ties:")
    print_markdown(figures.mean().map("{:.1f} ± ".format) + figures.std().map("{:.1f}".format))


if __name__ == "__main__":
    main()
