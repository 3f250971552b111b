"""The widgets and the report as files, with no kernel."""

import numpy as np
import pandas as pd
import pytest
import screen
from screen import check_filter, check_leaf, check_threshold, shown, slide

from uchoo_nb import Events, UChooClassifier, cross_decide, load_dataset
from uchoo_nb.metrics import best_threshold
from uchoo_nb.plots.layout import layout
from uchoo_nb.report.page import render_page
from uchoo_nb.report.study import run_study
from uchoo_nb.widgets import AccuracyParadox, EventEditor, FilterExplorer, ThresholdExplorer, TreeExplorer

RNG = np.random.default_rng(0)
ILL = RNG.random(5000) < 0.2
SCORES = RNG.beta(2 + 2 * ILL, 3)


@pytest.fixture
def show(page, tmp_path):
    """Opens a document, or a page of widgets, and returns the widgets on it."""

    def show(*parts):
        html = "".join(part if isinstance(part, str) else part.to_html() for part in parts)
        (path := tmp_path / "page.html").write_text(f'<!doctype html><meta charset="utf-8">{html}', "utf-8")
        page.goto(path.as_uri())
        return page.locator(".uchoo").all()

    return show


def test_two_threshold_explorers_keep_apart(show):
    first, second = show(ThresholdExplorer(ILL, SCORES), ThresholdExplorer(~ILL, 1 - SCORES))
    for place in (0.01, 0.3, 0.99):
        slide(first, place)
        assert check_threshold(first, ILL, SCORES) == pytest.approx(place, abs=0.02)
    first.get_by_role("button", name="F2", exact=True).click()
    first.get_by_role("button", name="Jump to the best F2").click()
    best = check_threshold(first, ILL, SCORES, beta=2)
    assert np.array_equal(best <= SCORES, best_threshold(ILL, SCORES, beta=2) <= SCORES)
    assert check_threshold(second, ~ILL, 1 - SCORES) == 0.5


def test_handles_take_the_keyboard(page, show):
    (widget,) = show(AccuracyParadox())
    page.keyboard.press("Tab")
    for key, ill in [("ArrowRight", 0.021), ("End", 0.5), ("ArrowRight", 0.5), ("Home", 0.001), ("PageUp", 0.015)]:
        page.keyboard.press(key)
        assert screen.check_paradox(widget) == pytest.approx(ill)


def test_the_tree_folds_pans_zooms_and_takes_the_keyboard(page, show):
    model = UChooClassifier.paper().fit(load_dataset("tic-tac-toe"))
    (widget,) = show(TreeExplorer(model))
    boxes, port = widget.get_by_role("treeitem"), widget.locator(".u-port")
    at_first = boxes.count()
    widget.get_by_role("button", name="Unfold all").click()
    places = boxes.evaluate_all("all => all.map(box => box.transform.baseVal[0].matrix).map(m => [m.e, m.f])")
    np.testing.assert_allclose(places, [box[3:5] for box in layout(model.fitted_, legend=False).boxes], atol=0.2)

    check_leaf(widget, model, leaf := int(model.leaves()["weight"].idxmax()))
    width = widget.get_by_role("tree").bounding_box()["width"]
    for _ in range(4):
        widget.get_by_role("button", name="Zoom in").click()
    assert widget.get_by_role("tree").bounding_box()["width"] > 2 * width
    left = port.evaluate("port => (port.scrollLeft = 200)")
    screen.drag(port, 0.6, 0.5)
    assert port.evaluate("port => port.scrollLeft") > left + 100 and shown(widget, "node").startswith(f"Leaf {leaf} ")

    widget.locator('[aria-selected="true"]').focus()
    for key, count in [("Home", model.n_nodes_), ("ArrowLeft", 1), ("ArrowRight", model.n_nodes_), ("ArrowDown", 0)]:
        page.keyboard.press(key)
        assert not count or boxes.count() == count
    assert shown(widget, "node").startswith("Node 1 ")
    widget.get_by_role("button", name="Fold", exact=True).click()
    assert boxes.count() == at_first < model.n_nodes_


def test_what_needs_python_shows_its_state_and_says_so(show):
    model = UChooClassifier.c45().fit(weather := load_dataset("weather"))
    tree, editor = show(TreeExplorer(model, event={"outlook": "sunny"}), EventEditor(weather))
    assert list(screen.lit_leaves(tree).values()) == [0.4, 0.6] and tree.get_by_label("outlook").last.is_disabled()
    assert shown(editor, "gain_ratio") == "0.156" and editor.get_by_label("outlook of event 0").is_disabled()
    assert all("needs a notebook" in widget.inner_text() for widget in (tree, editor))
    editor.get_by_label("Later events").click()
    assert editor.get_by_label("humidity of event 13").input_value() == "91"


def test_cases_with_little_to_show(show):
    stump = UChooClassifier(max_depth=0).fit(iris := load_dataset("iris"))
    one_class, constant, filtering, tree = show(
        ThresholdExplorer([0, 0, 0], [0.1, 0.5, 0.9]),
        ThresholdExplorer([0, 1, 1], [4, 4, 4]),
        FilterExplorer(stump, iris),
        TreeExplorer(stump),
    )
    for widget in (one_class, constant, filtering):
        slide(widget, 0.99)
    check_threshold(one_class, np.zeros(3, bool), np.array([0.1, 0.5, 0.9]))
    check_threshold(constant, np.array([False, True, True]), np.full(3, 4))
    check_filter(filtering, stump, lambda **options: stump.decide(iris, **options), iris.labels)
    for widget, words in [(one_class, "No case is 1"), (constant, "All scores are equal"), (tree, "single leaf")]:
        assert words in widget.inner_text() and "NaN" not in widget.inner_html()


def test_names_show_as_typed(page, show):
    names, attribute = ["</script>", "<b>yes</b>", "합격"], 'R&D <5" <!--<script>'
    frame = pd.DataFrame({attribute: ["it's", "<i>", "날씨"] * 8, "<u>class</u>": names * 8})
    events = Events.from_frame(frame, "<u>class</u>")
    study = run_study(UChooClassifier.c45(), events, name="<em>a.csv</em>", notes=["<em>note</em>"])
    tree, filtering, *_, editor = show(render_page(study), EventEditor(events))
    for widget in (tree, filtering, editor):
        assert all(name in widget.text_content() for name in [*names, attribute, "<i>", "날씨"])
    assert page.locator("h1").text_content() == "<em>a.csv</em>" and not page.locator("em, u, b:text-is('yes')").count()
    assert page.locator("#classes summary b").all_text_contents() == names


@pytest.mark.parametrize(("width", "theme"), [(1300, "light"), (360, "dark")])
def test_the_report(page, show, width, theme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme)
    learner, events = UChooClassifier(), load_dataset("breast-cancer")
    study = run_study(learner, events, name="breast-cancer")
    tree, filtering, *thresholds = show(render_page(study))
    tree.get_by_role("button", name="Unfold all").click()
    check_leaf(tree, study.model, int(study.model.leaves().index[-1]))
    for handle, place in [(0, 0.3), (1, 0.8)]:
        slide(filtering, place, handle)
        options = check_filter(filtering, study.model, lambda **o: cross_decide(learner, events, **o), events.labels)
    assert all(options.values())
    for label, widget in zip(events.classes, thresholds, strict=True):
        page.locator("#classes summary").get_by_text(label).click()
        slide(widget, 0.3)
        scores = cross_decide(learner, events)[f"p({label})"].to_numpy()
        assert check_threshold(widget, events.labels == label, scores) < 0.4
    assert not screen.overflows(page) and page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
