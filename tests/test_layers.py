"""The package's imports go one way: down the layers, and never in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["cache compiled", "data files", "metrics", "tree", "model", "experiments", "plots widgets", "report cli site"]
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "uchoo_nb").rglob("*.py")
    if path.stem != "_modidx"
}


def imports(module, lazy):
    """The package's own modules that `module` imports as it loads, and with `lazy` also within its functions."""
    source, package = ast.parse(PATHS[module].read_bytes()), ".".join(PATHS[module].relative_to(ROOT).parts[:-1])
    for node in ast.walk(source) if lazy else source.body:
        if isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            found = {f"{home}.{one.name}" if f"{home}.{one.name}" in PATHS else home for one in node.names}
            yield from found & PATHS.keys() - {"uchoo_nb", module}


def layer(module):
    return next(place for place, names in enumerate(LAYERS) if module.split(".")[1] in names.split())


def test_there_is_no_cycle_even_through_a_lazy_import():
    graph = {module: set(imports(module, lazy=True)) for module in PATHS}
    assert sum(map(len, graph.values())) > 100
    TopologicalSorter(graph).prepare()


def test_a_layer_loads_only_those_before_it():
    pairs = [(module, other) for module in PATHS for other in imports(module, lazy=False)]
    assert [(module, other) for module, other in pairs if layer(other) > layer(module)] == []
