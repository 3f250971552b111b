"""Works the widgets as a reader does, and compares what they show with what the library says."""

import os
import time

import pytest

from uchoo_nb.metrics import confusion


def need(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the page never got there"
        time.sleep(0.05)


def shown(widget, name):
    return widget.locator(f'[data-value="{name}"]').first.text_content()


def number(text):
    if text == "–":
        return float("nan")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text.replace(",", ""))


def reads_as(value):
    """A share, to within the last digit of a percentage."""
    return pytest.approx(value, abs=0.000501, nan_ok=True)


def drag(target, start, end, down=0.5):
    """From one fraction of `target`'s width to another."""
    target.scroll_into_view_if_needed()
    box, mouse = target.bounding_box(), target.page.mouse
    y = box["y"] + down * box["height"]
    mouse.move(box["x"] + start * box["width"], y)
    mouse.down()
    mouse.move(box["x"] + end * box["width"], y, steps=4)
    mouse.up()


def slide(widget, end, handle=0):
    drag(widget.get_by_role("slider").nth(handle), 0.5, end)


def check_threshold(widget, is_positive, scores, beta=1):
    """Returns the threshold on the screen, once every figure is known to belong to it."""
    threshold = number(shown(widget, "threshold"))
    result = confusion(is_positive, scores >= threshold)
    for name in ("tp", "fp", "fn", "tn"):
        assert number(shown(widget, name)) == getattr(result, name)
    for name in ("accuracy", "precision", "recall"):
        assert number(shown(widget, name)) == reads_as(getattr(result, name))
    assert number(shown(widget, "fbeta")) == reads_as(result.fbeta(beta))
    return threshold


def check_filter(widget, model, decide, labels):
    """Returns the decision options on the screen. `decide` takes them, and gives the held-out decisions."""
    options = {name: number(shown(widget, name)) for name in ("leaf_filter", "min_confidence")}
    result, leaves = confusion(labels, decide(**options)["prediction"]), model.leaves(**options)
    assert [number(shown(widget, name)) for name in ("coverage", "error")] == reads_as([result.coverage, result.error])
    kept = leaves.index[leaves["kept"]]
    bright = widget.locator(".u-leaf:not(.u-dropped)").evaluate_all("all => all.map(leaf => +leaf.dataset.node)")
    assert sorted(bright) == kept.tolist() and number(shown(widget, "leaves")) == len(kept)
    return options


def check_paradox(widget):
    ill = number(shown(widget, "prevalence"))
    expected = {"accuracy-0": 0.9, "accuracy-1": 1 - ill, "f1-0": 1.8 * ill / (1.8 * ill + 0.1), "f1-1": 0}
    assert {name: number(shown(widget, name)) for name in expected} == reads_as(expected)
    return ill


def check_leaf(widget, model, leaf):
    widget.locator(f'[data-node="{leaf}"] .u-title').click()
    conditions = widget.locator('[data-value="rule"] li').all_text_contents()
    row = model.leaves().loc[leaf]
    assert " and ".join(conditions) == row["rule"] and shown(widget, "leaf-answer") == str(row["prediction"])
    assert ("u-withheld" in widget.locator(f'[data-node="{leaf}"]').get_attribute("class")) != row["kept"]
    counts = model.fitted_.tree.counts[leaf]
    assert not counts.any() or number(shown(widget, "share")) == reads_as(counts.max() / counts.sum())


def enter(widget, label, text, key="Enter"):
    field = widget.get_by_role("textbox", name=label, exact=True)
    field.fill(text)
    field.press(key)


def legible(pane):
    """The boxes of a tree that lie wholly inside `pane`, in letters of at least 9 pixels."""
    return pane.evaluate(
        """pane => [...pane.querySelectorAll(".u-box")].filter((box) => {
          const title = box.querySelector(".u-title");
          const [inner, outer] = [title, pane].map((part) => part.getBoundingClientRect());
          const across = inner.left >= outer.left && inner.right <= outer.right && inner.width > 0;
          return across && inner.top >= outer.top && inner.bottom <= outer.bottom && 12 * title.getCTM().a > 8.9;
        }).map((box) => +box.dataset.node)"""
    )


def lit_leaves(widget):
    read = "all => all.map(leaf => [+leaf.dataset.node, leaf.querySelector('.u-mass').textContent])"
    return {leaf: number(mass) for leaf, mass in widget.locator(".u-leaf.u-lit").evaluate_all(read)}


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
