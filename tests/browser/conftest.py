"""A real Chromium with no network, in which any error or outside request fails the test."""

import shutil
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest
from screen import need


@pytest.fixture(scope="module")
def browser():
    need(find_spec("playwright") and shutil.which("chromium"), "Playwright, from the dev extra, and chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, request):
    """Parametrize it indirectly with the options of a browser context, such as `has_touch`."""
    options = {"viewport": {"width": 1300, "height": 900}} | getattr(request, "param", {})
    page, faults = browser.new_page(**options), []
    page.faults = faults  # from which a test may take those that it provokes

    def refuse(route):
        faults.append(f"requested {route.request.url}")
        route.abort()

    page.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: said.type == "error" and faults.append(f"{said.text} at {said.location['url']}"))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def show(page, tmp_path):
    """Opens a document, or a page of widgets, and returns the widgets on it."""

    def show(*parts):
        html = "".join(part if isinstance(part, str) else part.to_html() for part in parts)
        head = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        (path := tmp_path / "page.html").write_text(head + html, "utf-8")
        page.goto(path.as_uri())
        return page.locator(".uchoo").all()

    return show
