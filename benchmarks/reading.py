"""Reading files, and the command line from start to finish, beside pandas, SciPy and scikit-learn.

python -m benchmarks.reading [DATA_FOLDER]
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.io import arff

from benchmarks.timing import Result, duration, print_table, race, seconds
from benchmarks.workloads import synthetic
from uchoo_nb import read_events

UCHOO = [sys.executable, "-c", "from uchoo_nb.cli import main; main()"]
PEER_FIT = """
import pickle, sys, pandas, sklearn.tree
frame = pandas.read_csv(sys.argv[1])
model = sklearn.tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
pickle.dump(model.fit(frame.iloc[:, :-1], frame.iloc[:, -1]), open(sys.argv[2], "wb"))
"""
PEER_PREDICT = """
import pickle, sys, pandas
model, frame = pickle.load(open(sys.argv[1], "rb")), pandas.read_csv(sys.argv[2])
proba = model.predict_proba(frame[model.feature_names_in_])
frame["prediction"], frame["confidence"] = model.classes_[proba.argmax(axis=1)], proba.max(axis=1)
frame[[f"p({label})" for label in model.classes_]] = proba
frame.to_csv(sys.argv[3], index=False)
"""
# The peak is read from /proc, since getrusage would also count the parent's memory at the time of the fork.
READ_ONCE = """
import re, sys, time
from uchoo_nb import read_events
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before, start = peak(), time.perf_counter()
read_events(sys.argv[1])
print(time.perf_counter() - start, (peak() - before) / 1024)
"""


def run(*command: str | Path) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def made_up(rows: int) -> pd.DataFrame:
    """Twenty measurements with six decimals, and one of three classes."""
    X, y = synthetic(rows)
    frame = pd.DataFrame(X.round(6), columns=[f"x{k}" for k in range(20)])
    return frame.assign(kind=np.array(["low", "middle", "high"])[y])


def write_rows(frame: pd.DataFrame, path: Path, head: str) -> Path:
    with path.open("wb") as file:
        file.write(head.encode())
        options = pa.csv.WriteOptions(include_header=False, quoting_style="none")
        pa.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
    return path


def write_csv(frame: pd.DataFrame, folder: Path) -> Path:
    return write_rows(frame, folder / f"{len(frame)}.csv", ",".join(frame.columns) + "\n")


def write_arff(frame: pd.DataFrame, folder: Path) -> Path:
    numeric = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1])
    head = f"@relation made-up\n{numeric}@attribute kind {{low,middle,high}}\n@data\n"
    return write_rows(frame, folder / f"{len(frame)}.arff", head)


def reading(files: dict[int, Path], large_arff: Path, data: Path | None) -> Iterator[Result]:
    tables = {f"CSV, {rows:,} × 20": path for rows, path in files.items()}
    arffs = {"ARFF, 100,000 × 20": large_arff}
    if data is not None:
        tables["CSV, adult, gzipped"] = data / "large/adult.csv.gz"
        arffs |= {f"ARFF, {name}": data / f"uci/{name}.arff" for name in ["iris", "mushroom", "letter"]}
    for name, path in tables.items():
        yield race(name, partial(read_events, path), {"pandas": partial(pd.read_csv, path)})
    for name, path in arffs.items():
        yield race(name, partial(read_events, path), {"SciPy": partial(arff.loadarff, path)})


def commands(files: dict[int, Path], folder: Path) -> Iterator[Result]:
    """Whole processes. The large file is timed once, after the small one has filled the cache of compiled code."""
    ours, theirs, out = folder / "model.json", folder / "model.pickle", folder / "out.csv"
    for rows in (150, 1_000_000):
        data = files[rows]
        jobs: dict[str, tuple[list[str | Path], list[str | Path]]] = {
            "fit": ([*UCHOO, "fit", data, "-o", ours], [PEER_FIT, data, theirs]),
            "predict": ([*UCHOO, "predict", ours, data, "-o", out], [PEER_PREDICT, theirs, data, out]),
        }
        for name, (command, script) in jobs.items():
            workload, peer = f"`uchoo {name}`, {rows:,} × 20", "pandas and scikit-learn"
            job, rival = partial(run, *command), partial(run, sys.executable, "-c", *script)
            if rows == 150:
                yield race(workload, job, {peer: rival}, budget=2)
            else:
                yield Result(workload, seconds(job), {peer: seconds(rival)})


def print_growth(files: dict[int, Path]) -> None:
    (short_time, short_peak), (long_time, long_peak) = (
        map(float, run(sys.executable, "-c", READ_ONCE, files[rows]).split()) for rows in (100_000, 1_000_000)
    )
    print(
        f"\nFrom 100,000 to 1,000,000 rows of CSV, reading takes {long_time / short_time:.1f} times the time"
        f" and {long_peak / short_peak:.1f} times the memory: {long_peak:.0f} MiB at the peak,"
        f" for a file of {files[1_000_000].stat().st_size / 2**20:.0f} MiB."
    )


def main(data: Path | None) -> None:
    with TemporaryDirectory() as name:
        folder, frame = Path(name), made_up(1_000_000)
        files = {rows: write_csv(frame[:rows], folder) for rows in (150, 100_000, 1_000_000)}
        print_table(chain(reading(files, write_arff(frame[:100_000], folder), data), commands(files, folder)))
        print(
            f"\n`uchoo --help` answers in {duration(min(seconds(partial(run, *UCHOO, '--help')) for _ in range(5)))}."
        )
        if sys.platform == "linux":
            print_growth(files)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
