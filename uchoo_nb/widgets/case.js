// "Try a case": the form, and the answer with its reasons and its paths.
import { button, choose, html, onCommit, percent } from "./kit.js";
import { answerLine, ruleText, shareBars } from "./picture.js";
import { MISSING, decide } from "./descent.js";

const MOST_REASONS = 5;
const MOST_PATHS = 3;
const WITHHELD_BY = {
  leaf_filter: "It rests on too few training cases.",
  min_confidence: "That is below the least confidence.",
  referral_cost: "Asking a person is expected to cost less.",
};

/** A plain number, or an ISO date as seconds since 1970. Anything else gives NaN. */
function plainValue(text, isDate) {
  if (!isDate) return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  const [, day, time = "00:00", fraction = 0] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)?)?$/.exec(text) ?? [];
  const date = new Date(`${day}T${time}Z`);
  return date.toJSON()?.startsWith(day) ? date / 1000 + Number(fraction) : NaN;
}

/** A field's `cell`, or its `problem`, or neither while Python has yet to read a text that only it can. */
function readField(model, field, text) {
  const fromPython = model.get("_cells").find((one) => one.name === field.name && one.text === text);
  if (fromPython) return fromPython;
  if (["", "?"].includes(text)) return { cell: MISSING };
  const point = field.menu ? field.menu.find((item) => item.text === text)?.point : plainValue(text, field.isDate);
  if (Number.isFinite(point)) return { cell: [[point, 1]] };
  const wanted = field.isDate ? "a date such as 2020-03-31" : "a number such as 1200.5";
  return model.kernel === "none" ? { problem: `${field.label}: “${text}” is not ${wanted}.` } : {};
}

function reasonBars({ reasons, chosen, confidence }, { fields, picture }, valueOf) {
  const ranked = [...reasons].filter(([, part]) => Math.abs(part) >= 0.0005);
  ranked.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const start = confidence - [...reasons.values()].reduce((sum, part) => sum + part, 0);
  const points = (part) => `${part < 0 ? "−" : "+"}${Math.abs(100 * part).toFixed(1)}`;
  const row = (name, part, k) => {
    const reach = `${Math.min(50, (50 * Math.abs(part)) / Math.abs(ranked[0][1]))}%`;
    const bar = html("i", { class: part < 0 ? "u-against" : "u-for", style: `width:${reach}` });
    const figure = html("b", { "data-value": "reason", "data-attribute": k }, points(part));
    return [html("span", {}, name), html("span", { class: "u-meter" }, bar), figure];
  };
  const rows = ranked.slice(0, MOST_REASONS).map(([k, part]) => row(`${fields[k].label}: ${valueOf(k)}`, part, k));
  const rest = ranked.slice(MOST_REASONS).map(([, part]) => part);
  const others = rest.reduce((sum, part) => sum + part, 0);
  if (rest.length) rows.push(row(`${rest.length} more`, others));
  const base = `With nothing known, ${picture.classes[chosen].name} would be at ${percent(Math.max(0, start))}.`;
  return [
    html("div", { class: "u-caption" }, "Why"),
    html("p", { class: "u-note" }, base, rows.length > 0 && " Each value moves that by so many points:"),
    html("div", { class: "u-shares" }, rows.flat()),
  ];
}

function pathList({ ends, leaf }, { picture }, { boxOf, select }) {
  const line = ({ node, mass }) => {
    const box = boxOf(node);
    const said = `${picture.classes[box.answer].name} at ${percent(box.confidence)}`;
    const answer = box.kind !== "leaf" ? "stops at a new outcome" : box.withheld ? `withheld (${said})` : said;
    const words = [
      `${ruleText(picture, box)} → `,
      html("b", {}, box.node === node ? answer : "tests that are not drawn"),
    ];
    const show = button(percent(mass), () => select(node), { title: "Show this path in the tree" });
    return html("li", {}, show, html("span", { "data-value": "path" }, words));
  };
  const ordered = ends.toSorted((a, b) => (b.node === leaf) - (a.node === leaf));
  const more = ends.length > MOST_PATHS ? `, of which these ${MOST_PATHS} take the most` : "";
  const title =
    ends.length > 1 ? `The case divides among ${ends.length.toLocaleString("en")} paths${more}` : "Its path";
  const list = html("ul", { class: "u-paths" }, ordered.slice(0, MOST_PATHS).map(line));
  return [html("div", { class: "u-caption" }, title), list];
}

/** The form and what it leads to. `show` returns the decision on the screen, or null if there is none. */
export function caseForm(model, tables, canvas) {
  const { fields, picture, tree } = tables;
  const textOf = ({ name }) => new Map(Object.entries(model.get("_typed") ?? {})).get(name) ?? "";
  const disabled = model.kernel === "gone";
  const inputs = fields.map((field) => {
    const take = (text) => choose(model, "_typed", { ...model.get("_typed"), [field.name]: text.trim() });
    const look = { disabled, ...onCommit(take) };
    if (!field.menu) return html("input", { ...look, placeholder: field.hint });
    const options = field.menu.map(({ text, label }) => html("option", { value: text }, label));
    return html("select", look, html("option", { value: "" }, "unknown"), options);
  });
  const labels = fields.map(({ label }, k) => html("label", {}, html("span", { class: "u-muted" }, label), inputs[k]));
  const [answer, paths] = [html("div", { class: "u-stack", role: "status" }), html("div", { class: "u-stack" })];
  const clear = button("Clear", () => choose(model, "_typed", null), { disabled });
  const hint = `An empty field is unknown.${model.kernel === "live" ? " A value may be unsure: try 70 +- 3." : ""}`;
  const form = html(
    "div",
    { class: "u-stack" },
    html("div", { class: "u-bar" }, html("div", { class: "u-caption" }, "Try a case"), clear),
    html("div", { class: "u-fields" }, labels),
    html("p", { class: "u-note" }, fields.length ? hint : "This tree asks nothing: every case gets the same answer."),
  );
  const node = html("div", { class: "u-stack u-case" }, html("div", { class: "u-columns" }, form, answer), paths);

  function showDecision(decision) {
    const valueOf = (k) => inputs[k].selectedOptions?.[0].text ?? (inputs[k].value || "unknown");
    const isUnlikely = decision.confidence < Math.max(...decision.proba) - 0.0005;
    const chooser = tree.policy.costs ? "costs choose" : "threshold chooses";
    answer.replaceChildren(
      answerLine("case", picture.classes[decision.chosen], decision.confidence, WITHHELD_BY[decision.withheldBy]),
      html("p", { class: "u-note" }, isUnlikely && `The model's ${chooser} that class over a likelier one.`),
      shareBars(picture.classes, [...decision.proba.entries()], "proba", 4),
      ...reasonBars(decision, tables, valueOf),
    );
    paths.replaceChildren(...pathList(decision, tables, canvas));
  }

  const shown = [];
  let [decided, decision] = [];
  function show() {
    const read = fields.map((field, k) => {
      const [input, text] = [inputs[k], textOf(field)];
      if (input.options && ![...input.options].some(({ value }) => value === text)) input.add(new Option(text, text));
      if (text !== shown[k]) input.value = shown[k] = text; // otherwise leave alone what is being typed
      const result = readField(model, field, text);
      input.ariaInvalid = Boolean(result.problem);
      return result;
    });
    const key = JSON.stringify(model.get("_typed") && read.map(({ cell, problem }) => cell ?? problem));
    if (key === decided) return decision;
    const cells = read.map(({ cell }) => cell);
    [decided, decision] = [key, model.get("_typed") && cells.every(Boolean) ? decide(tree, cells) : null];
    answer.replaceChildren(...read.map(({ problem }) => html("p", { class: "u-problem" }, problem)));
    paths.replaceChildren();
    if (decision) showDecision(decision);
    return decision;
  }
  return { node, show };
}
