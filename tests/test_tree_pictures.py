"""The layout, and the four pictures of a tree."""

import os
import shutil
import subprocess
import sys
import warnings
from functools import partial
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from made_up_trees import made_up_model, made_up_rows, made_up_tree
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.transforms import Bbox
from sklearn.exceptions import NotFittedError

from uchoo_nb import UChooClassifier, load_dataset
from uchoo_nb.plots.dot import to_dot
from uchoo_nb.plots.layout import HEIGHT, layout
from uchoo_nb.plots.regions import plot_regions
from uchoo_nb.plots.style import class_colours, font_families
from uchoo_nb.plots.svg import to_svg
from uchoo_nb.plots.tree import _fitting_layout, plot_tree

NAMES = ['R&D <5"', "it's", "&lt;", r"CORP\Nina", "<b>yes</b>", "$5 to $10", "_hidden", "]]></svg>"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def awkward():
    return UChooClassifier.paper().fit(pd.DataFrame({NAMES[0]: [*NAMES[1:4], "x"]}), NAMES[4:])


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


def test_names_show_as_typed_in_svg_and_matplotlib(awkward):
    assert set(NAMES) <= texts(awkward.to_svg())
    ax = plot_tree(awkward)
    assert set(NAMES) <= {text.get_text() for text in ax.texts if not text.get_parse_math()}


def test_names_show_as_typed_in_graphviz(awkward):
    if not shutil.which("dot"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Graphviz")
    drawn = subprocess.run(["dot", "-Tsvg"], input=awkward.to_dot().encode(), capture_output=True, check=True)
    assert set(NAMES) <= texts(drawn.stdout)
    links = ElementTree.fromstring(drawn.stdout).iter("{http://www.w3.org/2000/svg}a")
    tips = {link.get("{http://www.w3.org/1999/xlink}title").splitlines()[0] for link in links}
    assert set(awkward.leaves()["rule"]) <= tips


def test_control_characters_leave_the_svg_well_formed():
    assert r"a\x00\x0b" in texts(to_svg(made_up_tree(3, classes=("a\0\v", "b"))))


def test_letters_without_a_font_get_one_warning_and_control_characters_none():
    for name, count in [("\U00012001\U00012002", 1), ("a\x1b[2Jb", 0)]:
        X = pd.DataFrame({name: [1.0, 2.0], "b": [0.0, 1.0]})
        model = UChooClassifier.paper().fit(X, [name, "no"])
        for draw in (plot_tree, partial(plot_regions, X=X, y=[name, "no"], attributes=[0, 1])):
            with warnings.catch_warnings(record=True, action="always") as heard:
                draw(model).figure.canvas.draw()
            assert len(heard) <= count and all("nstall" in str(one.message) for one in heard)


def test_korean_is_drawn_with_a_font_that_has_it():
    if len(font_families("합격")) < 2:
        pytest.skip("needs a font with Hangul")
    before = dict(plt.rcParams)
    model = made_up_model(12)
    X = made_up_rows(model.fitted_, 30)
    with warnings.catch_warnings(action="error"):
        plot_tree(model).figure.canvas.draw()
        plot_regions(model, X, model.predict(X), [0, "when"]).figure.canvas.draw()
    assert dict(plt.rcParams) == before


@pytest.mark.parametrize("size", [None, (7, 7)])
@pytest.mark.filterwarnings("ignore:.*font")
def test_no_word_overlaps_another_or_leaves_its_box(size):
    model = made_up_model(25, seed=1, gaps=0.5, classes=("WWW MMM", "a long name, " * 9, "불합격", "illicit"))
    ax = plot_tree(model, ax=size and plt.subplots(figsize=size, dpi=300, layout="constrained")[1])
    ax.figure.canvas.draw()
    words = [text.get_window_extent().transformed(ax.transData.inverted()).padded(-0.5) for text in ax.texts]
    words = [Bbox([word.min, word.max]) for word in words]
    assert [word.count_overlaps(words) for word in words] == [1] * len(words)
    boxes = [Bbox.from_bounds(box.x, box.y, box.width, HEIGHT) for box in layout(model.fitted_).boxes]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)
    for box in boxes:
        inside = [word for word in words if word.overlaps(box)]
        assert len(inside) == 2 and all(box.contains(*word.min) and box.contains(*word.max) for word in inside)


def test_the_greyed_leaves_are_those_that_the_filter_drops():
    model = made_up_model(40)
    boxes = layout(model.fitted_.with_options(leaf_filter=0.02)).boxes
    assert {box.node: not box.dropped for box in boxes if box.kind == "leaf"} == model.leaves(0.02)["kept"].to_dict()


def test_deep_and_large_trees_are_drawn_whole_or_folded():
    deep = made_up_tree(3001, chain=True)
    assert to_svg(deep).count('class="node"') == 6001 and to_dot(deep).count(" -> ") == 6000
    picture = _fitting_layout(deep, None, 500)
    assert picture.width * picture.height <= 5e7 and any(box.kind == "folded" for box in picture.boxes)
    assert max(len(made_up_model(3001, chain=chain)._repr_svg_()) for chain in (False, True)) < 60_000


def test_one_leaf():
    X = pd.DataFrame({"a": [1.0, 1.0], "b": [0.0, 0.0]})
    model = UChooClassifier().fit(X, ["only", "only"])
    assert "only" in texts(model.to_svg()) and "only" in model.to_dot()
    plot_tree(model).figure.canvas.draw()
    plot_regions(model, X, ["only", "other"], ["a", "b"]).figure.canvas.draw()


def test_regions_hatch_what_is_withheld_and_draw_each_cut():
    iris = load_dataset("iris")
    X = iris.to_frame()[iris.attributes[:2]]
    model = UChooClassifier.paper().fit(X, iris.labels)
    ax = plot_regions(model, X, iris.labels, list(X), leaf_filter=0.03)
    probes = X + np.array([0.013, 0.017])
    withheld = ~model.decide(probes, leaf_filter=0.03)["answered"]
    assert 0 < withheld.sum() < 150
    assert ax.patches[0].get_path().contains_points(probes.to_numpy()).tolist() == withheld.tolist()
    [lines] = [collection for collection in ax.collections if isinstance(collection, LineCollection)]
    assert len(lines.get_segments()) == model.n_leaves_ - 1


def test_regions_follow_costs_and_the_branches_of_gaps():
    model = made_up_model(30, seed=2, crisp=True, costs=np.array([[0, 9, 9], [1, 0, 1], [1, 1, 0.0]]))
    X = made_up_rows(model.fitted_, 20)
    mesh = plot_regions(model, X, model.predict(X), [0, 1]).collections[0]
    corners = mesh.get_coordinates()
    middles = np.asarray(corners[:-1, :-1] + corners[1:, 1:]).reshape(-1, 2) / 2
    answers = model.predict(pd.DataFrame(middles, columns=X.columns[:2]).reindex(columns=X.columns))
    shades = 1 - np.asarray(mesh.get_array()).reshape(-1, 3)
    wanted = 1 - to_rgba_array(class_colours(model.classes_))[np.searchsorted(model.classes_, answers), :3]
    np.testing.assert_allclose(
        *(colours / colours.max(axis=1, keepdims=True) for colours in (shades, wanted)), atol=1e-9
    )


def test_regions_take_arrays_events_and_a_model_of_more_attributes():
    iris = load_dataset("iris")
    X = iris.to_frame()[iris.attributes].to_numpy()
    assert plot_regions(UChooClassifier().fit(X, iris.labels), X, iris.labels, (3, 2)).get_xlabel() == "x3"
    ax = plt.subplots()[1]
    assert plot_regions(UChooClassifier().fit(iris), iris, None, iris.attributes[:2], ax=ax) is ax


def test_refusals():
    model = made_up_model(5)
    X = made_up_rows(model.fitted_, 5)
    for attributes, message in [(["select"], "two"), ([0, 0], "two"), ([0, "날씨"], "날씨"), ([0, "selct"], "select")]:
        with pytest.raises(ValueError, match=message):
            plot_regions(model, X, model.predict(X), attributes)
    for name, value in [("leaf_filter", 2), ("leaf_filter", np.nan), ("max_depth", -1), ("max_leaves", 0)]:
        with pytest.raises(ValueError, match=name):
            plot_tree(model, **{name: value})
    with pytest.raises(NotFittedError):
        plot_tree(UChooClassifier())


def test_svg_and_dot_load_no_matplotlib():
    script = "import sys, uchoo_nb.plots.svg, uchoo_nb.plots.dot; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
