"""The report in a browser: on a wide screen, on a phone, and printed."""

import io
import unicodedata
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from screen import check_threshold, need, overflows, slide

from uchoo_nb import Events, UChooClassifier
from uchoo_nb.report import verdict as words
from uchoo_nb.report.page import render_page
from uchoo_nb.report.study import run_study

MARKUP = "<b>bad</b> & </script>"


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 4)).round(2), columns=["age", "debt", "<i>term</i>", "savings " * 4])
    frame["home"] = rng.choice(["own", "rent", "with parents"], 3000)
    risk = frame.iloc[:, :4].sum(axis=1) + 2 * (frame["home"] == "rent") + rng.normal(size=3000)
    events = Events.from_frame(frame.assign(loan=np.where(risk > 1.5, MARKUP, "good")), "loan")
    model = UChooClassifier().with_options(pos_label=MARKUP, threshold=0.3, min_confidence=0.4)
    return run_study(model, events, name="<u>loans</u>", cv=3)


@pytest.fixture(scope="module")
def html(study):
    return render_page(study)


def squeezed(text):
    return "".join(text.split())


def test_the_first_screen_has_the_verdict_and_the_whole_small_tree(page, show, study, html):
    assert len(show(html)) == 4 and not overflows(page)
    assert page.locator("#verdict p").all_inner_texts() == [" ".join(one.split()) for one in words.verdict(study)]
    box = page.locator("#small svg").bounding_box()
    assert box["y"] + box["height"] <= 900 and box["x"] >= 0 and box["x"] + box["width"] <= 1300
    assert page.locator("h1").inner_text().startswith("<u>loans</u>")
    assert page.locator("#case [data-value=case-answer]").is_visible()


def test_the_explorers_show_the_figures_of_the_verdict(page, show, study, html):
    *_, threshold, filtering = show(html)
    for figure in (study.confusion.error, study.confusion.coverage):
        assert f"{figure:.1%}" in filtering.inner_text() and f"{figure:.1%}" in page.locator("#verdict").inner_text()
    slide(threshold, 0.6)
    check_threshold(threshold, study.held.shares[:, 0] == 1, study.held.descent.proba[:, 0])


@pytest.mark.parametrize("page", [{"viewport": {"width": 360, "height": 700}, "has_touch": True}], indirect=True)
def test_nothing_is_cut_off_on_a_phone(page, show, html):
    show(html)
    cells = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert not overflows(page) and max(page.eval_on_selector_all("section > table td", cells)) <= 360
    assert min(link.bounding_box()["height"] for link in page.locator("nav a, summary").all()) >= 40


def test_the_printed_report_holds_every_rule_and_marks_what_it_leaves_out(page, show, study, html):
    need(find_spec("pypdf"), "pypdf, from the dev extra")
    from pypdf import PdfReader

    show(html)
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    text = squeezed(unicodedata.normalize("NFKC", "".join(one.extract_text() for one in pages)))
    rules = study.small.leaves()["rule"]
    assert len(rules) == 8 and len(pages) <= 6 and text.count("Leftoutinprint") == 4
    for sentence in [*rules, *words.verdict(study)]:
        assert squeezed(sentence) in text
    colours = {
        tuple(round(255 * part) for part in fill) for fill, name in pages[0].get_contents().operations if name == b"rg"
    }
    assert {(0, 114, 178), (230, 159, 0)} <= colours
