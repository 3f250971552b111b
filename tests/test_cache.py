"""The kernel cache, tried from outside: new source is never served old code, and no damage stops a program."""

import os
import subprocess
import sys

import pytest

STEPS = """
from uchoo_nb.compiled import inline
from constants import RATE

@inline
def scaled(x):
    return x * RATE
"""
KERNELS = """
from uchoo_nb.compiled import kernel
from steps import scaled

@kernel
def answer(x):
    return scaled(x) + 1
"""
ASK = "import kernels; print(kernels.answer(10), len(kernels.answer.stats.cache_hits))"

pytestmark = pytest.mark.skipif(os.environ.get("NUMBA_DISABLE_JIT") == "1", reason="nothing is compiled")


@pytest.fixture
def run(tmp_path):
    """Runs a program beside three modules, and gives what it prints: by default an answer, and the cache's hits."""
    for name, source in [("constants", "RATE = 2"), ("steps", STEPS), ("kernels", KERNELS)]:
        (tmp_path / f"{name}.py").write_text(source)

    def run(program=ASK):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, "-Bc", program], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return list(map(int, done.stdout.split()))

    return run


def test_a_change_in_another_file_compiles_again(run, tmp_path):
    assert run() == [21, 0] and run() == [21, 1]
    (tmp_path / "steps.py").write_text(STEPS.replace("x * RATE", "x + RATE"))
    assert run() == [13, 0]
    (tmp_path / "constants.py").write_text("RATE = 5")
    assert run() == [16, 0]


def test_a_reloaded_module_gets_its_own_code_from_the_cache(run, tmp_path):
    (tmp_path / "constants.py").write_text("RATE = 3")
    assert run() == [31, 0]
    (tmp_path / "constants.py").write_text("RATE = 2")
    reload = "import importlib, steps; steps.RATE = 3; importlib.reload(kernels)"
    assert run() == [21, 0] and run(f"{ASK}; {reload}; {ASK}") == [21, 1, 31, 1]


def test_damaged_files_are_compiled_again(run, tmp_path):
    run()
    [path] = (tmp_path / "cache").glob("*/*")
    whole = path.read_bytes()
    for damaged in (b"", whole[:-10], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        path.write_bytes(damaged)
        assert run() == [21, 0]
    assert run() == [21, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a cap on the size of files")
def test_no_room_means_no_cache(run, tmp_path):
    assert run(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); {ASK}") == [21, 0]
    assert not list((tmp_path / "cache").glob("*/*"))
