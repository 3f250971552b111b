"""How often the report's checks find a planted fault, and how often they complain of a table as it is.

    python -m benchmarks.checks FOLDER

FOLDER holds Parquet tables with a column `class`. A column `fold` is left out.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from uchoo_nb import Events
from uchoo_nb.report.suspects import suspects


def planted(frame: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The kind of a fault, its description, and the table with it in a column `x` or in its rows."""
    rng, rows = np.random.default_rng(0), len(frame)
    codes, classes = pd.factorize(frame["class"])
    noisy = np.where(rng.random(rows) < 0.03, (codes + 1) % len(classes), codes)
    yield "leak", "the class, 3% wrong", frame.assign(x=[f"code {code}" for code in noisy])
    yield "leak", "the class plus noise", frame.assign(x=codes + rng.normal(0, 0.2, rows))
    yield "leak", "a gap for one class", frame.assign(x=np.where(codes, codes + rng.random(rows), np.nan))
    yield "identifier", "a serial number", frame.assign(x=rng.permutation(rows) + 1000)
    yield "identifier", "a random number", frame.assign(x=rng.integers(10**7, 10**8, rows))
    yield "identifier", "a number, 4 rows each", frame.assign(x=rng.integers(rows // 4, size=rows))
    yield "identifier", "a name, 4 rows each", frame.assign(x=[f"P{k}" for k in rng.integers(rows // 4, size=rows)])
    for share in (0.05, 0.1, 0.2):
        more = pd.concat([frame, frame.sample(frac=share, random_state=0)])
        yield "copies", f"{share:.0%} of the rows twice", more.sample(frac=1, random_state=0)


def complaints(frame: pd.DataFrame) -> set[tuple[str, ...]]:
    checks = suspects(Events.from_frame(frame, "class"))
    return {(check.kind, name) for check in checks for name in check.columns or ["x"]}


def main(folder: Path) -> None:
    missed: dict[str, list[str]] = {}
    for path in (paths := sorted(folder.glob("*.parquet"))):
        frame = pd.read_parquet(path).drop(columns="fold", errors="ignore")
        if alarms := complaints(frame):
            print(f"{path.stem}, as it is: {sorted(alarms)}")
        for kind, fault, table in planted(frame):
            missed.setdefault(fault, []).extend([path.stem] * ((kind, "x") not in complaints(table)))
    for fault, names in missed.items():
        print(f"{fault}: found in {len(paths) - len(names)} of {len(paths)}", *names)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
