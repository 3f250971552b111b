"""The widgets in JupyterLab, with a live kernel that the test can question too."""

import json
import os
import secrets
import subprocess
import sys
from ast import literal_eval
from importlib.util import find_spec

import pandas as pd
import pytest
import screen
from screen import eventually, number, shown, slide

SETUP = """
import numpy as np
from uchoo_nb import UChooClassifier, load_dataset
from uchoo_nb.widgets import AccuracyParadox, EventEditor, FilterExplorer, ThresholdExplorer, TreeExplorer

rng = np.random.default_rng(0)
ill = rng.random(2000) < 0.2
scores = rng.beta(2 + 2 * ill, 3)
games = load_dataset("tic-tac-toe")
model, test = UChooClassifier.paper().fit(games[::2]), games[1::2]
weather = UChooClassifier.c45().fit(load_dataset("weather"))
"""
WIDGETS = """
from ipywidgets import HBox
from IPython.display import display

first, second = ThresholdExplorer(ill, scores), ThresholdExplorer(ill, scores)
paradox, filtering, tree = AccuracyParadox(), FilterExplorer(model, test), TreeExplorer(weather)
editor = EventEditor(load_dataset("expert-weather"), UChooClassifier.paper())
display(HBox([first, second]), paradox, filtering, tree, editor)
"""


@pytest.fixture
def lab(page, tmp_path):
    """Opens and runs a notebook. Yields a function that runs statements in its kernel and evaluates an expression."""
    screen.need(find_spec("jupyterlab"), "JupyterLab, from the dev extra")
    import nbformat
    from jupyter_client import BlockingKernelClient

    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(SETUP + WIDGETS)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "widgets.ipynb")
    places = {f"JUPYTER_{name}_DIR": str(tmp_path / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline, "--LabApp.extension_manager=readonly"]
    environment = os.environ | places | {"JUPYTER_TOKEN": (token := secrets.token_hex())}
    server, client = subprocess.Popen(command, cwd=tmp_path, env=environment), BlockingKernelClient()

    def ask(expression="None", after=""):
        reply = client.execute(after, user_expressions={"it": expression}, reply=True, timeout=60)["content"]
        assert reply["status"] == "ok", reply
        return literal_eval(reply["user_expressions"]["it"]["data"]["text/plain"])

    try:
        eventually(lambda: any((tmp_path / "runtime").glob("jpserver-*-open.html")), 90)
        url = json.loads(next((tmp_path / "runtime").glob("jpserver-*.json")).read_text())["url"]
        page.set_viewport_size({"width": 1500, "height": 3600})
        page.goto(f"{url}lab/tree/widgets.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for(timeout=90_000)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        page.locator(".uchoo .u-sheet").wait_for(timeout=180_000)
        client.load_connection_file(next((tmp_path / "runtime").glob("kernel-*.json")))
        client.start_channels()
        yield ask
    finally:
        page.goto("about:blank")
        client.stop_channels()
        server.terminate()
        server.wait()


def test_state_goes_both_ways(page, lab):
    exec(SETUP, here := {})
    first, second, paradox, filtering, tree, editor = page.locator(".uchoo").all()
    work_thresholds(lab, first, second, here["ill"], here["scores"])
    work_paradox(lab, paradox)
    work_filter(lab, filtering, here["model"], here["test"])
    work_tree(lab, tree, here["weather"])
    work_editor(lab, editor)


def work_thresholds(ask, first, second, ill, scores):
    slide(first, 0.25)
    first.get_by_role("slider").press("ArrowDown")  # which JupyterLab must not take for "the next cell"
    threshold = screen.check_threshold(first, ill, scores)
    eventually(lambda: ask("first.threshold") == threshold < 0.3)
    assert ask("float(first.confusion.fp)") == number(shown(first, "fp"))
    ask(after="first.threshold, first.beta = 0.61803, 3")
    eventually(lambda: "best F3" in first.inner_text())
    assert screen.check_threshold(first, ill, scores, beta=3) == 0.61803
    assert screen.check_threshold(second, ill, scores) == ask("second.threshold") == 0.5


def work_paradox(ask, widget):
    slide(widget, 0.8)
    eventually(lambda: ask("paradox.prevalence") == pytest.approx(screen.check_paradox(widget)))
    assert ask("paradox.prevalence") > 0.2
    ask(after="paradox.prevalence = 0.0123")
    eventually(lambda: shown(widget, "prevalence") == "1.23%")


def work_filter(ask, widget, model, test):
    def check():
        return screen.check_filter(widget, model, lambda **options: model.decide(test, **options), test.labels)

    slide(widget, 0.3)
    eventually(lambda: ask("filtering.leaf_filter") == check()["leaf_filter"] > 0)
    ask(after="filtering.min_confidence = 0.9321")
    eventually(lambda: shown(widget, "min_confidence") == "0.9321")
    check()


def work_tree(ask, widget, model):
    screen.check_leaf(widget, model, 6)
    eventually(lambda: ask("tree.selected") == 6)
    ask(after="tree.selected = 4")
    eventually(lambda: shown(widget, "node").startswith("Leaf 4 "))

    humidity = widget.get_by_role("textbox", name="humidity")
    widget.get_by_role("combobox", name="windy").select_option("True")
    humidity.fill("{60..")
    humidity.press("Enter")
    eventually(lambda: "not closed" in widget.inner_text())
    assert humidity.input_value() == "{60.."
    humidity.fill("90")
    humidity.press("Enter")
    ends = model.explain(pd.DataFrame([{"outlook": None, "temperature": None, "humidity": 90, "windy": True}]))
    eventually(lambda: screen.lit_leaves(widget) == screen.reads_as(ends.set_index("leaf")["mass"].to_dict()))
    assert ask("tree.event") == {"windy": True, "humidity": 90}
    ask(after="tree.event = {'outlook': 'overcast'}")
    eventually(lambda: screen.lit_leaves(widget) == {1: 1} and humidity.input_value() == "")


def work_editor(ask, widget):
    def enter(label, text):
        widget.get_by_role("textbox", name=label).fill(text)
        widget.page.keyboard.press("Tab")

    screen.drag(widget.get_by_label("Drag the weight of event 0"), 0.5, 0.25)
    weight = number(widget.get_by_role("textbox", name="weight of event 0").input_value())
    eventually(lambda: ask("editor.events.weights.tolist()") == [weight, 1, 1] and weight < 30)

    enter("temp of event 1", "warm")
    enter("play of event 0", "{yes: 1, no: 9}")
    widget.get_by_role("button", name="Add an event").click()
    eventually(lambda: "'temp', row 1" in widget.get_by_role("alert", include_hidden=True).text_content())
    assert widget.locator('[aria-invalid="true"]').input_value() == "warm" and ask("len(editor.events)") == 3
    enter("temp of event 1", "55")
    widget.get_by_label("Remove event 2").click()
    eventually(lambda: ask("editor.events.labels.tolist()") == ["no", "no", "yes"])

    ask(after="from uchoo_nb import gain_table; editor.events = load_dataset('weather')")
    eventually(lambda: shown(widget, "gain_ratio") == ask("f'{gain_table(editor.events).gain_ratio.iloc[0]:.3f}'"))
    assert widget.locator(".u-leaf").count() == ask("editor.model.n_leaves_")
    assert widget.get_by_label("humidity of event 0").input_value() == "85"
