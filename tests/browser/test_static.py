"""The widgets as files, with no kernel."""

import numpy as np
import pandas as pd
import pytest
import screen
from screen import check_filter, check_leaf, check_threshold, shown, slide

from uchoo_nb import Events, UChooClassifier, load_dataset
from uchoo_nb.metrics import best_threshold
from uchoo_nb.plots.layout import layout
from uchoo_nb.widgets import AccuracyParadox, EventEditor, FilterExplorer, ThresholdExplorer, TreeExplorer

RNG = np.random.default_rng(0)
ILL = RNG.random(5000) < 0.2
SCORES = RNG.beta(2 + 2 * ILL, 3)


PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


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


def test_a_caption_is_the_threshold_and_costs_have_a_tile(show):
    tied = np.round(SCORES, 1).astype(np.float32)
    logits, single, costly = show(
        ThresholdExplorer(ILL, np.round(4 * SCORES - 3, 1), threshold=-1.131600022315979),
        ThresholdExplorer(ILL, tied, threshold=0.7),
        ThresholdExplorer(ILL, SCORES, costs={True: 5}),
    )
    assert shown(logits, "threshold") == "-1.131600022315979" and check_threshold(single, ILL, tied) == 0.7
    costly.get_by_role("button", name="Least cost").click()
    called = check_threshold(costly, ILL, SCORES) <= SCORES
    assert np.array_equal(called, best_threshold(ILL, SCORES, costs={True: 5}) <= SCORES)
    assert screen.number(shown(costly, "cost")) == pytest.approx(np.mean((called != ILL) * (1 + 4 * ILL)), abs=1e-3)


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


@pytest.mark.parametrize("page", [{}, PHONE], indirect=True)
def test_there_is_always_something_to_read(page, show):
    model = UChooClassifier.paper().fit(digits := load_dataset("digits"))
    tree, editor = show(TreeExplorer(model), EventEditor(digits[:1000]))
    port = tree.locator(".u-port")
    for action in ["Unfold all", "Fit", "Fold", "Fit", *["Zoom out"] * 3, "Unfold all", "Fold"]:
        tree.get_by_role("button", name=action, exact=True).click()
        assert len(screen.legible(port)) >= (3 if page.viewport_size["width"] > 400 else 1), action
        if action == "Fit":
            assert len(screen.legible(port)) == tree.get_by_role("treeitem").count() > 1
    assert 0 in screen.legible(editor.locator(".u-grown")) and not screen.overflows(page)
    editor.get_by_role("searchbox").fill("#876")
    assert editor.locator(".u-sheet th[scope=row]").all_text_contents() == ["876"]


def test_a_leaf_gives_its_answer_first_and_the_words_are_explained(show):
    names = {"mean radius": "the mean radius of the cell nuclei, as measured in the laboratory's first image"}
    frame = load_dataset("breast-cancer").to_frame().rename(columns=names)
    events = Events.from_frame(frame[[*frame.columns[:2], "class"]], "class")
    model = UChooClassifier(costs={"malignant": 5}, leaf_cost=0.5).fit(events).with_options(min_confidence=0.8)
    (widget,) = show(TreeExplorer(model, case=False))
    widget.get_by_role("button", name="Unfold all").click()
    for leaf in model.leaves().index:
        check_leaf(widget, model, leaf)
    assert not model.leaves()["kept"].all() and not widget.get_by_role("textbox").count()
    assert all(words in widget.inner_text() for words in ["Training cases here", "Weight counts", "Soft", "grey box"])
    assert frame.columns[0] in widget.locator('[data-node="0"] title').text_content()


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_finger_scrolls_past_a_handle_and_can_hit_every_target(page, show):
    model = UChooClassifier.c45().fit(weather := load_dataset("weather"))
    threshold, *_ = show(ThresholdExplorer(ILL, SCORES, costs={True: 2}), TreeExplorer(model), EventEditor(weather))
    fingers = page.context.new_cdp_session(page)

    def swipe(dx, dy):
        box = threshold.get_by_role("slider").bounding_box()
        for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
            point = {"x": box["x"] + 30 + dx * step / 8, "y": box["y"] + 220 + dy * step / 8}
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(240, 0)
    assert (dragged := check_threshold(threshold, ILL, SCORES)) > 0.7
    swipe(3, -120)
    screen.eventually(lambda: page.evaluate("scrollY") > 50)
    assert check_threshold(threshold, ILL, SCORES) == dragged and not screen.overflows(page)
    targets = page.locator("button, input, select, .u-fold").filter(visible=True)
    sizes = targets.evaluate_all("all => all.map(one => one.getBoundingClientRect()).map(r => [r.width, r.height])")
    assert np.min(sizes) >= 30


def test_what_needs_python_shows_its_state_and_says_so(show):
    (editor,) = show(EventEditor(load_dataset("weather")))
    assert shown(editor, "gain_ratio") == "0.156" and editor.get_by_label("outlook of event 0").is_disabled()
    assert "needs a notebook" in editor.inner_text()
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
    model = UChooClassifier.c45().fit(events)
    for widget in show(TreeExplorer(model, event={}), FilterExplorer(model, events), EventEditor(events)):
        assert all(name in widget.text_content() for name in [*names, attribute, "<i>", "날씨"])
    assert not page.locator("u, b:text-is('yes')").count()
