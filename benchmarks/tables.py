"""The tables on which the quality benchmarks learn, and their folds."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Table(NamedTuple):
    """Attributes that are numbers or categories, each row's class as a code from 0 up, and each row's fold."""

    name: str
    X: pd.DataFrame
    y: NDArray[np.int64]
    fold: NDArray[np.int64]

    def splits(self) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
        """The training and test rows of each fold. A table of one fold is tested on the rows that it was trained on."""
        for fold in np.unique(self.fold):
            test = self.fold == fold
            yield test if test.all() else ~test, test


def read_tables(data: Path, group: str = "uci") -> list[Table]:
    """Each Parquet file in the folder `group` of `data`: a table with a `class` and a `fold` column."""
    tables = []
    for path in sorted((data / group).glob("*.parquet")):
        frame = pd.read_parquet(path)
        y, fold = pd.factorize(frame.pop("class"), sort=True)[0], frame.pop("fold").to_numpy()
        tables.append(Table(path.stem, frame, y, fold))
    if not tables:
        raise SystemExit(f"{data / group} holds no Parquet files")
    return tables


def read_adult(data: Path) -> Table:
    """The census table `large/adult.csv.gz`, whose rows are dealt to ten folds in turn."""
    frame = pd.read_csv(data / "large" / "adult.csv.gz", na_values="?")
    y = pd.factorize(frame.pop("income"), sort=True)[0]
    X = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number").columns, "category"))
    return Table("adult", X, y, np.arange(len(y)) % 10)


def print_markdown(frame: pd.DataFrame, digits: int = 2) -> None:
    """Print a frame of numbers as a Markdown table, with its index as the first column."""
    print(f"\n| {frame.index.name} | {' | '.join(frame.columns)} |\n| --- |{' --: |' * frame.shape[1]}")
    for name, *values in frame.itertuples():
        cells = [f"{value:.{digits}f}" if isinstance(value, float) else str(value) for value in values]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
