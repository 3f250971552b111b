"""Damaged files, files past the limits, and writes that fail."""

import gzip
import io
import os
import random
import re
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from uchoo_nb import read_events
from uchoo_nb.files.table import MAX_COLUMNS, MAX_FILE_BYTES
from uchoo_nb.files.write import atomic_write

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
FRAME = pd.DataFrame({"x": [1.5, 2, None], "t": ["a", "b", "a"], "y": pd.Categorical(["p", "q", "p"])})
FRAME.to_excel(WORKBOOK := io.BytesIO(), index=False)
SAMPLES = {
    "t.csv": b'Title\n\nx;day;t;y\n1,5;31.01.2024 10:00;"a;b";{p: 1, q: 2}\n{1..2};9 Jan 2024;{any};q\n(3);?;c;p\n',
    "t.arff": b"@relation r\n@attribute x real\n@attribute d date yyyy-MM\n@attribute s string\n"
    b"@attribute y {p,'q r'}\n@data\n1,2024-01,'a\\'b',p,{2}\n{0 2,3 'q r'}\n?,?,c,p % note\n",
    "t.names": b"p, q. | classes\nx: continuous.\nt: a, b\\,c.\nd: date.\nz: ignore.\n",
    "t.data": b"1.5, a, 2024/01/31, k, p.\n?, b\\,c, ?, m, q\n",
    "t.parquet": FRAME.to_parquet(),
    "t.xlsx": WORKBOOK.getvalue(),
    "t.csv.gz": gzip.compress(b"x,y\n1,p\n2,q\n"),
}
PIECES = [bytes([byte]) for byte in b"\"'{},;:.?%|\\\n\r\t -=09e\0\xff"] + [b"1e999", b"9" * 30, "합".encode(), b""]


def damaged(data, rng):
    if rng.random() < 0.03:
        return rng.randbytes(rng.randrange(200))
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice(PIECES) if rng.random() < 0.8 else data[other : other + 12]
        data = data[:start] + piece + data[start + rng.choice([0, len(piece), len(piece), 8]) :]
    return data


@pytest.mark.filterwarnings("ignore:the file is read as", "error::RuntimeWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_any_bytes_give_events_or_a_value_error(tmp_path, name):
    for other, data in SAMPLES.items():
        (tmp_path / other).write_bytes(data)
    path = tmp_path / name
    assert len(read_events(path)) >= 2
    rng, refused = random.Random(name), 0
    for _ in range(ROUNDS):
        path.write_bytes(data := damaged(SAMPLES[name], rng))
        try:
            assert len(read_events(path)) > 0, data
        except ValueError as error:
            assert str(error).startswith(f"{path}: "), data
            assert name not in ("t.arff", "t.data") or re.search(r"line \d|encoding|no rows|called", str(error)), data
            refused += 1
    assert refused


def write_past_limits(folder):
    """Small files that promise more than the limits allow."""
    with (folder / "long.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(bytes(2**24)) * (MAX_FILE_BYTES // 2**24 + 1))
    (folder / "wide.csv").write_text("x," * MAX_COLUMNS + "y\n")
    (folder / "line.csv").write_text("," * 20_000_000)
    header = "".join(f"@attribute x{k} real\n" for k in range(5000))
    (folder / "sparse.arff").write_text(header + "@data\n" + "{}\n" * 200_000)
    (folder / "classes.csv").write_text("x,y\n" + "".join(f"1,c{k % 1001}\n" for k in range(5000)))
    (folder / "points.csv").write_text('x,y\n"{1..2, points=1000000000}",a\n')
    text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int8), ["a" * 100_000])
    pa.parquet.write_table(pa.table({"t": text, "y": text}), folder / "text.parquet", store_schema=False)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CU1000000"] = "far"
    book.save(folder / "far.xlsx")
    with zipfile.ZipFile(folder / "bomb.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = MAX_FILE_BYTES + 1
    return sorted(folder.iterdir())


CAPPED = """
import resource, sys
import pyarrow
from uchoo_nb import read_events
pyarrow.set_cpu_count(2)
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        read_events(path)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and time")
def test_each_limit_is_refused_under_a_cap(tmp_path):
    paths = write_past_limits(tmp_path)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    for path, line in zip(paths, run.stdout.splitlines(), strict=True):
        assert line.startswith(str(path)) and "limit" in line.removeprefix(str(path))


def test_an_identifier_costs_no_rows_times_outcomes(tmp_path):
    (tmp_path / "t.csv").write_text("name,y\n" + "".join(f"n{k},{k % 2}\n" for k in range(20_000)))
    tracemalloc.start()
    events = read_events(tmp_path / "t.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(events.schema[0].outcomes) == 20_000 and peak < 20_000 * 1000


@pytest.mark.parametrize("mishap", [OSError, KeyboardInterrupt])
def test_a_failed_write_leaves_the_old_file(tmp_path, mishap):
    (path := tmp_path / "old").write_bytes(b"whole")
    with pytest.raises(mishap), atomic_write(path) as file:
        file.write(b"half")
        raise mishap
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"whole"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_a_write_keeps_permissions_and_links(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink() and path.read_bytes() == b"new" and path.stat().st_mode & 0o777 == 0o600
