"""How soon a drag is answered. Needs Playwright and chromium. Give a data folder to time the Adult table as well.

A drag's time runs from the dispatch of the pointer event to the end of the frame's style, layout and paint on the
page's main thread. It leaves out the wait for the screen's next refresh, and rasterising, which Chromium does on other
threads. The frame rate, taken while the picture moves in every frame, covers those.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Locator, sync_playwright

from benchmarks.workloads import synthetic
from uchoo_nb import Events, UChooClassifier, cross_decide
from uchoo_nb.widgets import AccuracyParadox, FilterExplorer, ThresholdExplorer, TreeExplorer

MOVES = 240

# Chromium delivers pointer moves at the start of a frame, and a message posted then arrives once that frame is painted.
STOPWATCH = """() => {
  window.times = [];
  const channel = new MessageChannel();
  channel.port1.onmessage = ({ data }) => times.push(performance.now() - data);
  const start = (event) => {
    const began = performance.now();
    if (event.buttons) requestAnimationFrame(() => channel.port2.postMessage(began));
  };
  addEventListener("pointermove", start, true);
}"""
FRAME_RATE = """async (target, places) => {
  const frame = () => new Promise(requestAnimationFrame);
  const start = await frame();
  let now;
  for (const [clientX, clientY] of places) {
    target.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, buttons: 1, pointerId: 1 }));
    now = await frame();
  }
  return (1000 * places.length) / (now - start);
}"""


def workloads() -> Iterator[tuple[str, str, str]]:
    """A name, the page, and the element to drag."""
    rng = np.random.default_rng(0)
    ill = rng.random(1_000_000) < 0.1
    yield "threshold, 1,000,000 scores", ThresholdExplorer(ill, rng.beta(2 + 3 * ill, 4)).to_html(), "[role=slider]"

    X, y = synthetic(110_000)
    trees = (UChooClassifier.c45().fit(X[:rows], y[:rows]) for rows in range(2000, 10_000, 100))
    model = next(tree for tree in trees if tree.n_leaves_ >= 500)
    filtering = FilterExplorer(model, X[10_000:], y[10_000:]).to_html()
    yield f"leaf filter, {model.n_leaves_} leaves", filtering, "[role=slider] >> nth=0"
    yield f"least confidence, {model.n_leaves_} leaves", filtering, "[role=slider] >> nth=1"
    yield f"panning, {model.n_leaves_} leaves unfolded", TreeExplorer(model).to_html(), ".u-port"
    yield "prevalence", AccuracyParadox().to_html(), "[role=slider] >> nth=0"


def adult_workloads(folder: Path) -> Iterator[tuple[str, str, str]]:
    """The widgets as the report has them, for the default's tree and for the paper's far larger one."""
    adult = Events.from_frame(pd.read_csv(folder / "large/adult.csv.gz"), "income")
    for learner in (UChooClassifier(), UChooClassifier.paper()):
        model, decisions, rich = learner.fit(adult), cross_decide(learner, adult), adult.classes[1]
        size = f"Adult, {model.n_leaves_:,} leaves"
        threshold = ThresholdExplorer(adult.labels, decisions[f"p({rich})"], pos_label=rich, costs={rich: 3})
        filtering = FilterExplorer.from_decisions(model, decisions, adult).to_html()
        yield f"threshold, {size}", threshold.to_html(), "[role=slider]"
        yield f"leaf filter, {size}", filtering, "[role=slider] >> nth=0"
        yield f"least confidence, {size}", filtering, "[role=slider] >> nth=1"
        yield f"panning, {size}, unfolded", TreeExplorer(model).to_html(), ".u-port"


def drag(target: Locator) -> tuple[list[float], float]:
    """The milliseconds that each move took, and the frames drawn in a second."""
    page, box = target.page, target.bounding_box()
    assert box is not None
    sweep = 0.5 + 0.42 * np.sin(np.linspace(0, 6 * np.pi, MOVES))
    places = [(box["x"] + share * box["width"], box["y"] + share * box["height"]) for share in sweep.tolist()]
    page.evaluate(STOPWATCH)
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place)
    return page.evaluate("times"), target.evaluate(FRAME_RATE, [list(place) for place in places])


def main() -> None:
    print("| Drag | Median | 95th percentile | Frames a second |\n| --- | --: | --: | --: |")
    pages = [*workloads(), *(adult_workloads(Path(sys.argv[1])) if sys.argv[1:] else ())]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, html, selector in pages:
            page = browser.new_page(viewport={"width": 1000, "height": 900})
            page.set_content(f"<!doctype html>{html}")
            if selector == ".u-port":
                page.get_by_role("button", name="Unfold all").click()
            times, rate = drag(page.locator(selector))
            median, slow = np.percentile(times, [50, 95])
            print(f"| {name} | {median:.1f} ms | {slow:.1f} ms | {rate:.0f} |")
            page.close()


if __name__ == "__main__":
    main()
