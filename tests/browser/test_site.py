"""The site that `nbdev-docs` built, served on this machine with the network blocked."""

import functools
import re
import threading
from collections import Counter
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import screen
from screen import check_filter, check_threshold, slide

from uchoo_nb import UChooClassifier, cross_decide, load_dataset
from uchoo_nb.site.reference import all_entries

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_docs"
NOTEBOOKS = [path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts]


class Page(HTMLParser):
    """A page's anchors, the links that it offers, and the files that it loads."""

    def __init__(self, path):
        super().__init__()
        self.anchors, self.links, self.loads = {""}, [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.anchors.add(values.get("id"))
        (self.links if tag == "a" else self.loads).extend(filter(None, map(values.get, ["href", "src"])))


@pytest.fixture(scope="module")
def pages():
    screen.need((SITE / "index.html").exists(), "the site, which nbdev-docs builds with Quarto")
    return {path: Page(path) for path in sorted(SITE.rglob("*.html"))}


@pytest.fixture(scope="module")
def address(pages):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_no_two_notebooks_make_the_same_page():
    """A page's address leaves out the number that its notebook's name begins with."""
    made = Counter(path.with_name(re.sub(r"^\d+_", "", path.name)) for path in NOTEBOOKS)
    assert not [path for path, count in made.items() if count > 1]


def test_no_link_is_broken_and_nothing_is_loaded_from_outside(pages):
    faults = []
    for path, page in pages.items():
        for link in page.links + page.loads:
            url = urlsplit(link)
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            if url.scheme or url.netloc:
                is_sound = url.scheme == "data" or link not in page.loads
            else:
                is_sound = unquote(url.fragment) in pages[target].anchors if target in pages else target.is_file()
            if not is_sound or url.path.endswith(".ipynb"):
                faults.append(f"{path.relative_to(SITE)}: {link}")
    assert not faults, "\n".join(faults)


def test_the_sidebar_has_every_notebook_and_every_public_name(pages):
    listed = {(SITE / urlsplit(link).path).resolve() for link in pages[SITE / "index.html"].links}
    names = {SITE / urlsplit(entry.address).path[1:] for entry in all_entries()}
    assert len(pages) == len(NOTEBOOKS) + len(names) and names <= set(pages) <= listed


def test_search_finds_a_names_reference_first(page, address):
    addresses = {entry.name: urlsplit(entry.address) for entry in all_entries()}
    for name in ["UChooClassifier", "UChooClassifier.decide", "UChooClassifier.to_sql", "read_events", "certify"]:
        page.goto(address)
        page.locator("#quarto-search input").fill(name.rpartition(".")[2])
        first = urlsplit(page.locator(".aa-Item a").first.evaluate("link => link.href"))
        assert first.path == addresses[name].path, name


def test_every_page_loads_cleanly_and_fits_a_phone(page, pages, address):
    page.set_viewport_size({"width": 375, "height": 700})
    too_wide = []
    for path in pages:
        page.goto(f"{address}/{path.relative_to(SITE)}")
        assert page.locator(".uchoo > :first-child").count() == page.locator("[data-uchoo]").count(), path
        too_wide += [path.name] * screen.overflows(page)
    assert not too_wide


def test_the_front_page_is_live_on_its_first_screen(page, address):
    page.goto(address)
    filtering, threshold = page.locator(".uchoo").all()
    handle = filtering.get_by_role("slider").first.bounding_box()
    assert handle["y"] + handle["height"] < 700

    samples, model = load_dataset("breast-cancer"), UChooClassifier.crisp(max_leaves=6)
    slide(filtering, 0.7)
    held_out = functools.partial(cross_decide, model, samples)
    options = check_filter(filtering, model.fit(samples), held_out, samples.labels)
    assert options["leaf_filter"] > 0.05

    slide(threshold, 0.2)
    risk = cross_decide(UChooClassifier(), samples)["p(malignant)"].to_numpy()
    assert check_threshold(threshold, samples.labels == "malignant", risk) < 0.25


def test_no_code_on_the_front_page_is_cut_off(page, address):
    page.goto(address)
    overhangs = page.locator("main :is(pre, div.sourceCode)").evaluate_all(
        "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert overhangs and max(overhangs) <= 1


@pytest.mark.parametrize("chapter", ["expanded_data", "gain_ratio", "leaf_filter", "judging"])
def test_each_chapter_has_formulas_pictures_and_live_widgets(page, address, chapter):
    page.goto(address)
    page.locator(f'main a[href$="chapters/{chapter}.html"]').first.click()
    page.wait_for_load_state()
    widgets = page.locator(".uchoo").all()
    assert widgets and page.locator("main math").count() and page.locator("main img").count()
    for widget in widgets:
        before = widget.inner_text()
        slide(widget, 0.85)
        assert widget.inner_text() != before


def test_the_dial_shows_the_sums_for_its_handle(page, address):
    page.goto(f"{address}/chapters/expanded_data.html")
    dial = page.locator(".uchoo")
    slide(dial, 0.8)
    share = screen.number(screen.shown(dial, "value"))
    assert share > 0.5 and f"= {2 / (4 + 2 * share):.3f}. Imputed" in screen.shown(dial, "sentence")
    assert screen.shown(dial, "fog and 10 knots, imputed") == "2 + 4"


def test_the_other_widgets_in_the_gallery(page, address):
    page.goto(f"{address}/08_widgets/index.html")
    paradox, _, tree, _, editor = page.locator(".uchoo").all()
    slide(paradox, 0.8, handle=1)
    assert screen.check_paradox(paradox) > 0.2
    screen.check_leaf(tree, UChooClassifier.c45().fit(load_dataset("titanic")), 4)
    assert sum(screen.lit_leaves(tree).values()) == pytest.approx(1, abs=0.002)
    assert "needs a notebook" in editor.inner_text() and editor.locator(".u-leaf").count() > 1
