"""Start-up, memory, and how both time and memory grow: `python -m benchmarks.resources [LARGEST_ROWS]`.

Every figure comes from a process of its own. Memory is the peak resident size, which is read as Linux offers it.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.timing import Result, duration, print_table, race, seconds
from benchmarks.workloads import synthetic
from uchoo_nb import UChooClassifier

IRIS = "from sklearn.datasets import load_iris; X, y = load_iris(return_X_y=True); {}; Tree().fit(X, y).predict(X)"


def python(imports: str, **environment: str) -> None:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    subprocess.run([sys.executable, "-c", IRIS.format(imports)], check=True, env=inherited | environment)


def start_up() -> list[Result]:
    with tempfile.TemporaryDirectory() as cache:
        ours = partial(python, "from uchoo_nb import UChooClassifier as Tree", NUMBA_CACHE_DIR=cache)
        peers = {"scikit-learn": partial(python, "from sklearn.tree import DecisionTreeClassifier as Tree")}
        first = Result("the first time ever, which compiles", seconds(ours), {})
        return [first, race("new process: import, fit and predict on iris", ours, peers, budget=5)]


def resident(field: str) -> int:
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) * 1024


def one_fit(rows: int) -> str:
    UChooClassifier().fit(*synthetic(20_000))
    X, y = synthetic(rows, classes=2)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of making the data
    before, model = resident("VmRSS"), UChooClassifier(n_jobs=-1)
    taken = seconds(lambda: model.fit(X, y))
    peak = resident("VmHWM")
    figures = [duration(taken), f"{(peak - before) / 1e6:,.0f} MB", f"{(peak - before) / X.nbytes:.2f}"]
    return f"| {rows:,} | {' | '.join(figures)} | {peak / 1e6:,.0f} MB | {model.n_leaves_:,} |"


if __name__ == "__main__":
    print_table(start_up())
    print("\n| Rows × 20 | Fit | Extra memory | Over the input's size | Whole process | Leaves |\n|" + " --: |" * 6)
    rows, largest = 100_000, int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    while rows <= largest:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(one_fit, rows).result(), flush=True)
        rows *= 10
