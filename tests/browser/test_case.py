"""The browser's copy of the descent, the decision and the reasons, against the library's."""

import pandas as pd
import pytest
import screen
from made_up_trees import GRADED, made_up_model, made_up_policy, made_up_rows
from numpy.testing import assert_allclose
from screen import enter, number, shown

from uchoo_nb import ANY, UChooClassifier, about, load_dataset
from uchoo_nb.data.celltext import format_cell
from uchoo_nb.widgets import TreeExplorer
from uchoo_nb.widgets.base import bundle

# Plain texts are read by the browser, and only distributions come resolved from Python.
DECIDE = f"""([{{ fields, tree }}, rows]) => {{
  {bundle("case.js")}
  return rows.map(([typed, cells]) => {{
    const model = {{ kernel: "none", get: () => cells }};
    const {{ reasons, ...decision }} = decide(tree, fields.map((one) => readField(model, one, typed[one.name]).cell));
    return {{ ...decision, reasons: Object.fromEntries([...reasons].map(([k, part]) => [fields[k].name, part])) }};
  }});
}}"""


def random_model(seed):
    costs, options = made_up_policy(seed)
    leaves = (1, 4, 15, 60)[seed % 4]
    return made_up_model(leaves, seed=seed, gaps=seed % 3 / 2, schema=GRADED, costs=costs).with_options(**options)


def with_distributions(rows):
    rows, (x, _, _, weather, _, _, grade) = rows.astype(object), rows.columns
    for row, name, cell in [(0, x, about(0, 1)), (1, x, ANY), (1, grade, ANY), (2, weather, {"007": 1, "new": 3})]:
        rows.at[row, name] = cell
    return rows


def test_the_browser_decides_as_the_library_does(page):
    withheld = []
    for seed in range(36):
        model = random_model(seed)
        rows, widget, cases = with_distributions(made_up_rows(model.fitted_, 25, seed=seed)), TreeExplorer(model), []
        menus = {field["name"]: {item["text"] for item in field.get("menu", ())} for field in widget._tables["fields"]}
        for event in rows.to_dict("records"):
            widget.event = event
            typed = {name: text for name, text in widget._typed.items() if name in menus}
            unseen = [name for name in typed if menus[name] and typed[name] in ("unseen", "99")]
            typed |= dict.fromkeys(unseen, "(another value)")
            cases.append([typed, [cell for cell in widget._cells if cell["text"].startswith("{")]])
        found = pd.DataFrame(page.evaluate(DECIDE, [widget._tables, cases]))
        expected, ends = model.decide(rows), model.explain(rows)

        assert model.classes_[found["chosen"]].tolist() == model.predict(rows).tolist()
        assert found["withheldBy"].isna().tolist() == expected["answered"].tolist()
        assert found["leaf"].tolist() == expected["leaf"].tolist()
        assert_allclose(found[["confidence", "leafShare"]], expected[["confidence", "leaf_share"]], atol=1e-10)
        assert_allclose(found["proba"].tolist(), model.predict_proba(rows), atol=1e-10)
        masses = {(row, end["node"]): end["mass"] for row, own in found["ends"].items() for end in own}
        differences = pd.Series(masses).sub(
            ends.set_index(["row", "leaf"])["mass"].rename_axis([None, None]), fill_value=0
        )
        assert differences.abs().max() < 1e-10
        reasons = pd.DataFrame(found["reasons"].tolist()).reindex(columns=rows.columns).fillna(0)
        assert_allclose(reasons.to_numpy(float), model.contributions(rows), atol=1e-10)
        withheld += found["withheldBy"].dropna().tolist()
    assert set(withheld) == {"leaf_filter", "min_confidence", "referral_cost"}


def test_trying_a_case_on_a_page(show):
    model = UChooClassifier.c45().fit(load_dataset("weather")).with_options(min_confidence=0.7)
    (widget,) = show(TreeExplorer(model, event={"humidity": about(78, 5)}))
    assert len(screen.lit_leaves(widget)) == 5 and "No answer" in widget.inner_text()
    widget.get_by_role("combobox", name="outlook").select_option("sunny")
    enter(widget, "humidity", "90")
    row = pd.DataFrame([{"outlook": "sunny", "temperature": None, "humidity": 90, "windy": None}])
    assert shown(widget, "case-answer") == "no" and "No answer" not in widget.inner_text()
    assert number(shown(widget, "reason")) == pytest.approx(100 * model.contributions(row).max(axis=None), abs=0.051)
    assert shown(widget, "path").startswith(model.explain(row)["rule"][0]) and len(screen.lit_leaves(widget)) == 1

    enter(widget, "humidity", "damp")
    assert "“damp” is not a number" in widget.inner_text() and not widget.locator('[data-value="case-answer"]').count()
    assert not screen.lit_leaves(widget)
    widget.get_by_role("button", name="Clear").click()
    assert "damp" not in widget.inner_text() and not widget.locator(".u-lit, .u-unlit").count()


def test_the_main_leaf_of_a_case_is_in_view(show):
    frame = (digits := load_dataset("digits")).to_frame()
    model = UChooClassifier.paper().fit(digits)
    whole, cut = show(*(TreeExplorer(model, event=frame.iloc[0], max_leaves=most) for most in (1000, 4)))
    leaf = model.decide(frame[:1])["leaf"].item()
    assert leaf in screen.legible(whole.locator(".u-port")) and shown(whole, "node").startswith(f"Leaf {leaf} ")

    root = model.fitted_.schema[model.fitted_.tree.attribute[0]]
    row = frame[:1].assign(**{root.name: root.high + root.low - frame[root.name][0]})
    for widget in (whole, cut):
        enter(widget, root.name, format_cell(row[root.name].item()))
        assert shown(widget, "case-answer") == str(model.predict(row).item())
    other = model.decide(row)["leaf"].item()
    assert other != leaf and other in screen.legible(whole.locator(".u-port"))
    assert "not drawn" in shown(cut, "path")
