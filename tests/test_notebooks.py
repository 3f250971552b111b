"""Runs every notebook's examples against the exported package."""

import importlib
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from execnb.shell import CaptureShell
from nbdev.test import nb_test_cells

NBS = Path(__file__).parents[1] / "nbs"
NOTEBOOKS = sorted(path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.relative_to(NBS).as_posix())
def test_notebook(path, monkeypatch):
    """The module stands in for the exported cells, so that coverage counts it and kernels compile once."""
    monkeypatch.chdir(path.parent)
    shell = CaptureShell()
    for cell in nb_test_cells(path):
        if cell.cell_type != "code":
            continue
        if target := re.search(r"^# ?\| default_exp (\S+)", cell.source, re.MULTILINE):
            module = importlib.import_module(f"uchoo_nb.{target[1]}".removesuffix(".__init__"))
            shell.user_ns.update({name: value for name, value in vars(module).items() if not name.startswith("__")})
        elif not re.search(r"^# ?\| export", cell.source, re.MULTILINE):
            shell.run(cell.source)
            if shell.exc:
                raise AssertionError(f"This cell of {path.name} failed:\n{cell.source}") from shell.exc
    plt.close("all")
