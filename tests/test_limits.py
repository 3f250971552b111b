"""The limits on events, trees and model files, at their real values, under a cap on memory and time."""

import os
import subprocess
import sys

import pytest

from uchoo_nb.model.storage.model_file import MAX_BYTES

CAPPED = """
import resource, sys
import pandas as pd
from uchoo_nb import ANY, Events, UChooClassifier, between, load_model

rules = [dict.fromkeys(map(str, range(30)), ANY) | {str(i): v, "y": v, "w": 1e12} for i in range(30) for v in "ab"]
overlapping = Events.from_frame(pd.DataFrame(rules), "y", weight="w")
UChooClassifier.paper(max_depth=1).fit(overlapping)
spent = round(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (spent + 90, spent + 90))
for job in [
    lambda: between(0, 1, points=10**12),
    lambda: UChooClassifier().fit([[k] for k in range(200_000)], [f"c{k}" for k in range(200_000)]),
    overlapping.expand,
    lambda: UChooClassifier.paper(n_jobs=1).fit(overlapping),
    lambda: load_model(sys.argv[1]),
    lambda: load_model(sys.argv[2]),
]:
    try:
        job()
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and time")
def test_each_limit_is_refused_under_a_cap(tmp_path):
    huge, nested = tmp_path / "huge.json", tmp_path / "nested.json"
    huge.write_text("{")
    os.truncate(huge, MAX_BYTES + 1)  # a sparse file, which takes no room
    nested.write_text('{"a":' * 1_000_000 + "0" + "}" * 1_000_000)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    run = subprocess.run([sys.executable, "-c", CAPPED, huge, nested], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    causes = ["points", "classes", "rows", "5,000,000 nodes", "bytes", "nested deeper"]
    for cause, message in zip(causes, run.stdout.splitlines(), strict=True):
        assert cause in message
