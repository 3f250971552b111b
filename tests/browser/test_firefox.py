"""The report in a second browser."""

import shutil
from importlib.util import find_spec

import pytest
from screen import need, number

from uchoo_nb import UChooClassifier, cross_decide, load_dataset
from uchoo_nb.cli import main
from uchoo_nb.metrics import confusion


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    need(find_spec("selenium") and program and driver, "Selenium, from the dev extra, with firefox and geckodriver")
    from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

    options = FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    with Firefox(options, FirefoxService(driver)) as browser:
        browser.set_window_size(1200, 900)
        yield browser


def test_dragging_a_threshold_of_the_report(firefox, tmp_path):
    from selenium.webdriver import ActionChains

    report, samples = tmp_path / "report.html", load_dataset("breast-cancer")
    main(["report", "breast-cancer", "--pos-label", "malignant", "-o", str(report)], standalone_mode=False)
    firefox.get(report.as_uri())
    widget = firefox.find_element("css selector", "[data-uchoo=threshold]:has([role=slider])")
    plot = widget.find_element("css selector", "[role=slider]")
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", plot)
    ActionChains(firefox).drag_and_drop_by_offset(plot, -0.3 * plot.size["width"], 0).perform()

    def shown(name):
        return number(widget.find_element("css selector", f'[data-value="{name}"]').get_property("textContent"))

    risk = cross_decide(UChooClassifier(), samples)["p(malignant)"]
    result = confusion(samples.labels == "malignant", risk >= shown("threshold"))
    assert shown("threshold") == pytest.approx(0.2, abs=0.03)
    assert [shown(name) for name in ("tp", "fp", "fn", "tn")] == [result.tp, result.fp, result.fn, result.tn]
    assert firefox.find_element("css selector", '[data-value="case-answer"]').text in samples.classes
