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
from screen import enter, eventually, number, shown, slide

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
CELLS = [
    SETUP + "first, second = ThresholdExplorer(ill, scores), ThresholdExplorer(ill, scores)\nfirst",
    "(paradox := AccuracyParadox())",
    "(filtering := FilterExplorer(model, test))",
    "(tree := TreeExplorer(weather))",
    '(editor := EventEditor(load_dataset("expert-weather"), UChooClassifier.paper()))',
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A JupyterLab with its default settings. Yields its folder, its address and its token."""
    screen.need(find_spec("jupyterlab"), "JupyterLab, from the dev extra")
    folder = tmp_path_factory.mktemp("lab")
    places = {f"JUPYTER_{name}_DIR": str(folder / name.lower()) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline, "--LabApp.extension_manager=readonly"]
    environment = os.environ | places | {"JUPYTER_TOKEN": (token := secrets.token_hex())}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            eventually(lambda: any((folder / "runtime").glob("jpserver-*-open.html")), 120)
            yield folder, json.loads(next((folder / "runtime").glob("jpserver-*.json")).read_text())["url"], token
        finally:
            process.terminate()


class Lab:
    """An open notebook."""

    def __init__(self, page, server, name, cells, subshells=True):
        import nbformat
        from jupyter_client import BlockingKernelClient

        self.page, (folder, self.url, token) = page, server
        self.path, kernel = folder / f"{name}.ipynb", {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel), self.path
        )
        page.set_viewport_size({"width": 1500, "height": 4200})
        page.goto(f"{self.url}lab/workspaces/{name}/tree/{name}.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for(timeout=120_000)
        if not subshells:
            self.kernel("commsOverSubshells = 'disabled'")
        self.command("notebook:run-all-cells")
        page.locator(".uchoo-host:not(.uchoo-copy) .u-sheet").wait_for(timeout=240_000)
        self.client = BlockingKernelClient()
        self.client.load_connection_file(folder / "runtime" / f"kernel-{self.kernel('id')}.json")
        self.client.start_channels()

    def command(self, name):
        self.page.evaluate("name => void jupyterapp.commands.execute(name)", name)

    def kernel(self, expression):
        return self.page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.session.kernel.{expression}")

    def ask(self, expression="None", after=""):
        """Runs statements in the kernel, and evaluates an expression."""
        reply = self.client.execute(after, user_expressions={"it": expression}, reply=True, timeout=60)["content"]
        assert reply["status"] == "ok", reply
        return literal_eval(reply["user_expressions"]["it"]["data"]["text/plain"])

    def widgets(self, count):
        visible = self.page.locator(".uchoo").filter(visible=True)
        eventually(lambda: visible.count() == count)
        return visible.all()

    def settle(self):
        eventually(lambda: not self.page.locator(".u-pending").count())

    def reload(self):
        self.page.reload()
        self.page.get_by_text("| Idle").wait_for(timeout=120_000)


@pytest.fixture
def open_lab(page, server):
    labs = []
    yield lambda *notebook, **options: labs.append(Lab(page, server, *notebook, **options)) or labs[-1]
    page.goto("about:blank")
    for lab in labs:
        lab.client.stop_channels()


def test_state_goes_both_ways(page, open_lab):
    exec(SETUP, here := {})
    lab = open_lab("both-ways", [*CELLS[:4], "from ipywidgets import HBox\nHBox([second])", CELLS[4]], subshells=False)
    first, paradox, filtering, tree, second, editor = lab.widgets(6)
    work_thresholds(lab.ask, first, second, here["ill"], here["scores"])
    work_paradox(lab.ask, paradox)
    work_filter(lab.ask, filtering, here["model"], here["test"])
    work_tree(lab.ask, tree, here["weather"])
    work_editor(lab.ask, editor)
    work_keys(lab, first, tree, editor)
    work_while_busy(lab, first, editor)


def test_saving_exporting_restarting_and_reloading(page, open_lab):
    lab = open_lab("kept", CELLS)
    threshold, paradox, filtering, tree, editor = lab.widgets(5)
    for widget in (threshold, paradox, filtering):
        slide(widget, 0.3)
    enter(tree, "humidity", "91.25")
    editor.get_by_role("button", name="Add an event").click()
    enter(editor, "weight of event 3", "77")
    captions = [shown(threshold, "threshold"), shown(paradox, "prevalence"), shown(filtering, "leaf_filter")]
    lab.settle()
    with page.expect_response(lambda reply: reply.request.method == "PUT" and "contents/kept.ipynb" in reply.url):
        page.keyboard.press("Control+s")

    export = f"{lab.url}nbconvert/html/kept.ipynb?sanitize_html=true"  # what the menu asks for, by default
    exported = page.evaluate("address => fetch(address).then(reply => reply.text())", export)
    read = """html => [...new DOMParser().parseFromString(html, "text/html").querySelectorAll(".jp-OutputArea")]
      .map(area => [...area.querySelectorAll("td")].map(cell => cell.textContent).join(" ") + "|" + area.textContent)"""
    for output, words in zip(page.evaluate(read, exported), [*captions, "91.25", " 77 "], strict=True):
        assert words in output.split("|")[0] and len(output) < 2000 and "<td" not in output and "const " not in output

    def check_kept_and_disabled():
        eventually(lambda: all("Run this cell again" in widget.inner_text() for widget in lab.widgets(5)))
        assert captions == [
            shown(threshold, "threshold"),
            shown(paradox, "prevalence"),
            shown(filtering, "leaf_filter"),
        ]
        fields = tree.get_by_role("textbox", name="humidity"), editor.get_by_role("textbox", name="weight of event 3")
        assert [(field.input_value(), field.is_disabled()) for field in fields] == [("91.25", True), ("77", True)]

    lab.reload()  # the kernel still has the widgets, but JupyterLab no longer rewrites their outputs
    eventually(lambda: editor.get_by_role("button", name="Add an event").is_enabled())
    assert "older state" not in threshold.inner_text()
    threshold.get_by_role("slider").press("ArrowRight")
    eventually(lambda: "older state" in threshold.inner_text())
    threshold.get_by_role("slider").press("ArrowLeft")
    lab.settle()

    lab.kernel("restart()")
    check_kept_and_disabled()
    lab.reload()
    eventually(lambda: page.get_by_text("model not found").count() == 5)
    check_kept_and_disabled()
    assert not page.get_by_text("model not found").filter(visible=True).count()
    page.faults[:] = [fault for fault in page.faults if "widget model not found" not in fault]


def test_a_kernel_that_was_shut_down_is_noticed_at_the_next_edit(open_lab):
    lab = open_lab("shut", [SETUP + CELLS[4]])
    (editor,) = lab.widgets(1)
    lab.command("notebook:shutdown-kernel")
    lab.page.get_by_text("No Kernel").first.wait_for()
    enter(editor, "weight of event 0", "3")
    eventually(lambda: "Run this cell again" in editor.inner_text())
    assert editor.get_by_role("textbox", name="weight of event 0").is_disabled()
    eventually(lambda: editor.locator(".u-result").evaluate("result => getComputedStyle(result).opacity < 0.5"))


def work_thresholds(ask, first, second, ill, scores):
    slide(first, 0.25)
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
    enter(widget, "humidity", "78 +- 5")
    eventually(lambda: len(screen.lit_leaves(widget)) == 4)
    assert ask("str(tree.event['humidity'])") == "{78 +- 5}"
    ask(after="tree.event = {'outlook': 'overcast'}")
    eventually(lambda: screen.lit_leaves(widget) == {1: 1} and humidity.input_value() == "")


def work_editor(ask, widget):
    screen.drag(widget.get_by_label("Drag the weight of event 0"), 0.5, 0.25)
    weight = number(widget.get_by_role("textbox", name="weight of event 0").input_value())
    eventually(lambda: ask("editor.events.weights.tolist()") == [weight, 1, 1] and weight < 30)

    enter(widget, "weight of event 1", "100")
    widget.get_by_label("Drag the weight of event 1").press("ArrowRight")
    eventually(lambda: 100 < ask("float(editor.events.weights[1])") < 105)

    enter(widget, "temp of event 1", "warm", "Tab")
    enter(widget, "play of event 0", "Yes: 1, no: 9", "Tab")
    widget.get_by_role("button", name="Add an event").click()
    eventually(lambda: "Row 1, temp" in widget.get_by_role("alert", include_hidden=True).text_content())
    assert widget.locator('[aria-invalid="true"]').input_value() == "warm" and ask("len(editor.events)") == 3
    enter(widget, "temp of event 1", "55", "Tab")
    widget.get_by_label("Remove event 2").dblclick(delay=50)
    eventually(lambda: ask("editor.events.labels.tolist()") == ["no", "no", "yes"])
    widget.page.keyboard.press("Control+z")
    eventually(lambda: ask("len(editor.events)") == 4)
    enter(widget, "play of event 3", "maybe")
    widget.get_by_role("button", name="Yes, add it").click()
    eventually(lambda: ask("editor.events.classes.tolist()") == ["maybe", "no", "yes"])

    ask(after="from uchoo_nb import gain_table; editor.events = load_dataset('weather')")
    eventually(lambda: shown(widget, "gain_ratio") == ask("f'{gain_table(editor.events).gain_ratio.iloc[0]:.3f}'"))
    assert widget.locator(".u-leaf").count() == ask("editor.model.n_leaves_")
    assert widget.get_by_label("humidity of event 0").input_value() == "85"


def work_keys(lab, threshold, tree, editor):
    def active_cell():
        return lab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")

    def press(target, *keys):
        target.click()
        cell = active_cell()
        for key in keys:
            lab.page.keyboard.press(key)
        assert active_cell() == cell and lab.page.locator(".jp-CodeCell").count() == 6

    press(threshold.get_by_role("slider"), "Home", "ArrowUp", "ArrowUp", "ArrowDown", "a")
    assert shown(threshold, "threshold") == str(lab.ask("first._tables['threshold'][1]"))
    press(tree.locator('[data-node="0"] .u-title'), "ArrowDown", "ArrowDown", "ArrowUp")
    assert shown(tree, "node").startswith("Leaf 1 ")
    press(editor.get_by_label("Remove event 11"), "ArrowUp", "d", "d")
    press(editor.get_by_role("textbox", name="humidity of event 0"), "ArrowDown", "Control+a", "7", "ArrowUp")
    eventually(lambda: lab.ask("float(editor.events.to_frame().humidity.iloc[1])") == 7)


def work_while_busy(lab, threshold, editor):
    """Without subshells, a kernel takes a widget's messages only between cells."""

    def queue(code):
        lab.kernel(f"requestExecute({json.dumps({'code': code})}) && null")

    gate = lab.path.with_suffix(".open")
    queue(f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)")
    for row in range(3):
        enter(editor, f"weight of event {row}", str(5 + row))
    slide(threshold, 0.8)
    assert all("Waiting for the kernel" in widget.inner_text() for widget in (threshold, editor))
    queue("seen = editor.events.weights[:3].tolist(), first.threshold")
    gate.touch()
    lab.settle()
    eventually(lambda: lab.ask("globals().get('seen')") == ([5, 6, 7], number(shown(threshold, "threshold"))))
    assert "Waiting" not in editor.inner_text()
