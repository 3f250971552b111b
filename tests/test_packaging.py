"""The package as users get it: installed from a wheel or a git URL, and run far from the checkout.

Dependencies and build tools are those of the running Python, so nothing here needs a network.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]


def run(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(source, target):
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", target, source)
    return target


def run_report(site, folder, **variables):
    """Runs the main job with the package in `site`, and checks what it prints and writes."""
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)} | variables}
    assert run(sys.executable, "-c", "import uchoo_nb; print(uchoo_nb.__file__)", **options).startswith(str(site))
    script = site / "bin" / "uchoo"
    assert "sex = female" in run(script, "report", "titanic", **options)
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "female" in page and "<svg" in page and "<script" in page


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what a build needs."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "uchoo_nb", folder / "uchoo_nb", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_package(source, wheel):
    files = {path.relative_to(source).as_posix() for path in (source / "uchoo_nb").rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files


def test_every_library_that_is_imported_is_a_dependency():
    def plain(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    imported = set()
    for path in set((ROOT / "uchoo_nb").rglob("*.py")) - set((ROOT / "uchoo_nb/site").glob("*.py")):  # nbdev's hook
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared, owners = set(map(plain, project["dependencies"])), packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"uchoo_nb"}
    assert "numpy" in libraries
    assert {name for name in libraries if declared.isdisjoint(map(plain, owners.get(name, [name])))} == set()


def test_a_run_leaves_nothing_that_uninstalling_would_miss(wheel, tmp_path):
    """pip removes the files that it installed and their bytecode. Any other file would keep the folder importable."""
    site = install(wheel, tmp_path / "site")
    installed = {path for path in site.rglob("*") if path.is_file()}
    run_report(site, tmp_path)
    assert {path.suffix for path in site.rglob("*") if path.is_file() and path not in installed} <= {".pyc"}


def test_a_wheel_runs_the_main_job_with_nowhere_to_write(wheel, tmp_path):
    """Permissions do not stop root, so a file also stands wherever a cache's folder would have to be made."""
    site, blocked = install(wheel, tmp_path / "site"), tmp_path / "blocked"
    blocked.touch()
    modes = {path: path.stat().st_mode for path in [site, *site.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], str(blocked / "home"))
    try:
        run_report(site, tmp_path, NUMBA_CACHE_DIR="", PYTHONDONTWRITEBYTECODE="1", **homes)
        assert {site, *site.rglob("*")} == set(modes)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_url_runs_the_main_job(source, tmp_path):
    clone = shutil.copytree(source, tmp_path / "repository")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    outside = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for command in (["init"], ["add", "."], ["commit", "-m", "Add the package"]):
        run("git", *settings, *command, cwd=clone, env=outside)
    run_report(install(f"git+{clone.as_uri()}", tmp_path / "site"), tmp_path)
