import { button, choose, hasModifier, html, onCommit, set, widget } from "./kit.js";
import { cards, glossary, legend } from "./picture.js";

const PAGE = 12; // events
const MOST_FAULTS = 5;

function gainTable(gains) {
  const head = ["attribute", "gain", "split info", "gain ratio", "cut"].map((name) =>
    html("th", { scope: "col" }, name),
  );
  const most = Math.max(...gains.map(({ ratio }) => ratio ?? 0)) || 1;
  const figure = (value) => (value === null ? "–" : value.toFixed(3));
  const row = ({ name, gain, split, ratio, cut }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      [gain, split].map((value) => html("td", {}, figure(value))),
      html(
        "td",
        { class: "u-ratio", "data-value": "gain_ratio", style: `--share:${(100 * ratio) / most}%` },
        figure(ratio),
      ),
      html("td", {}, cut),
    );
  return html("table", { class: "u-table u-gains" }, html("tr", {}, head), gains.map(row));
}

/** Gives a weight's slider a scale on which a nudge is a small change. A firm weight has nowhere to slide. */
function rescale(range, text) {
  const weight = Number(text);
  const max = weight > 0 && (weight < 0.5 || weight > 5) ? Number((2 * weight).toPrecision(2)) : 10;
  set(range, { max, step: Number(`1e${Math.floor(Math.log10(max / 50))}`) });
  range.value = weight;
  range.style.visibility = Number.isFinite(weight) ? "" : "hidden";
}

/** The changes that a reader can make to the rows, each of which can be undone. A row is never changed in place. */
function edits(model) {
  const past = [];
  const rows = () => model.get("_rows");
  const change = (changed, merge) => {
    if (!merge) past.push(rows());
    choose(model, "_rows", changed);
  };
  return {
    write: (r, c, text, merge) => text !== rows()[r]?.[c] && change(rows().with(r, rows()[r].with(c, text)), merge),
    add: (row) => change([...rows(), row]),
    remove: (r) => change(rows().toSpliced(r, 1)),
    undo: () => past.length && choose(model, "_rows", past.pop()),
    canUndo: () => past.length > 0,
  };
}

/** Row `r` of the sheet: a field for each text, of which the last is the weight. Python decides what they mean. */
function sheetRow(r, { columns, disabled, edit }) {
  const last = columns.length - 1;
  const shown = [];
  let sliding = false;
  const inputs = columns.map((name, c) => {
    const look = { disabled, "aria-label": `${name} of event ${r}`, "data-cell": `${r},${c}` };
    const take = (text) => input.isConnected && text !== shown[c] && edit.write(r, c, text);
    const input = html("input", { ...look, ...onCommit(take) });
    return input;
  });
  const range = html("input", {
    type: "range",
    disabled,
    "aria-label": `Drag the weight of event ${r}`,
    oninput() {
      const merge = sliding;
      sliding = true;
      edit.write(r, last, range.value, merge);
    },
    onchange: () => (sliding = false),
  });
  // The second click of a double click would fall on the row that has moved up.
  const remove = button("×", ({ detail }) => detail > 1 || edit.remove(r), {
    disabled,
    "aria-label": `Remove event ${r}`,
  });
  const cells = [...inputs, range, remove].map((cell) => html("td", {}, cell));
  const show = (row, faults) =>
    row.forEach((text, c) => {
      inputs[c].ariaInvalid = faults.some((fault) => fault.row === r && fault.column === c);
      if (text === shown[c]) return; // leave alone what is being typed
      set(inputs[c], { size: Math.max(4, text.length) }).value = shown[c] = text;
      if (c === last && !sliding) rescale(range, text);
    });
  return { r, node: html("tr", {}, html("th", { scope: "row" }, r), cells), show };
}

/** The rows that hold every word of `query`, or whose number it is. */
function matching(rows, query) {
  const words = query.toLowerCase().split(/\s+/);
  const holds = (row) => words.every((word) => row.some((text) => text.toLowerCase().includes(word)));
  const numbered = /^#\d+$/.test(query) && Number(query.slice(1));
  return [...rows.keys()].filter((r) => (numbered === false ? holds(rows[r]) : r === numbered));
}

/** A page of rows, with the ways to find, add and undo. */
function sheet(model, { columns, blank }) {
  const [disabled, edit] = [model.kernel !== "live", edits(model)];
  const names = columns.map((name) => html("th", { scope: "col" }, name));
  const table = html("table", { class: "u-table u-sheet", onkeydown: navigate });
  table.append(html("tr", {}, html("td"), names, html("td", { colspan: 2 })));
  let [found, first, lines, count] = [[], 0, []];

  const turn = (by) => () => show((first += by));
  const back = button("‹", turn(-PAGE), { "aria-label": "Earlier events" });
  const next = button("›", turn(PAGE), { "aria-label": "Later events" });
  const [pager, counter] = [html("div", { class: "u-choices" }, back, next), html("span", { class: "u-muted" })];
  const search = html("input", { type: "search", placeholder: "Find words, or #row", "aria-label": "Find events" });
  set(search, { oninput: () => show((first = 0), (count = null)) });
  const undo = button("Undo", edit.undo);
  const add = () => {
    edit.add(blank);
    reveal(count - 1, 0);
  };

  function reveal(r, c) {
    if (!found.includes(r)) [search.value, found] = ["", [...model.get("_rows").keys()]];
    show((first = found.indexOf(r)));
    table.querySelector(`[data-cell="${r},${c}"]`).focus();
  }

  function navigate(event) {
    const [r, c] = event.target.dataset.cell?.split(",").map(Number) ?? [];
    const to = found[found.indexOf(r) + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (r === undefined || to === undefined || hasModifier(event)) return;
    event.preventDefault();
    event.target.blur(); // which hands over its text
    reveal(to, c);
  }

  function show() {
    const rows = model.get("_rows");
    if (rows.length !== count) [count, found] = [rows.length, matching(rows, search.value.trim())];
    first = PAGE * Math.floor(Math.max(0, Math.min(first, found.length - 1)) / PAGE);
    const hadFocus = node.contains(document.activeElement);
    const page = found.slice(first, first + PAGE);
    for (const line of lines) if (!page.includes(line.r)) line.node.remove();
    lines = page.map((r) => lines.find((line) => line.r === r) ?? sheetRow(r, { columns, disabled, edit }));
    lines.forEach((line, k) => {
      if (line.node !== table.children[k + 1]) table.children[k].after(line.node);
      line.show(rows[line.r], model.get("_faults"));
    });
    [back.disabled, next.disabled] = [!first, first + PAGE >= found.length];
    undo.disabled = disabled || !edit.canUndo();
    search.hidden = pager.hidden = counter.hidden = rows.length <= PAGE && !search.value;
    counter.textContent = `${page.length} of ${found.length.toLocaleString("en")} events`;
    const focused = document.activeElement;
    if (hadFocus && (!node.contains(focused) || focused.disabled)) node.focus({ preventScroll: true });
  }

  const hint = {
    live: "A cell may be empty, any, 60..80, 70 +- 3 or a: 2, b: 1. A weight of inf makes a rule firm.",
    none: "Editing needs a notebook.",
  }[model.kernel];
  const onkeydown = (event) => {
    const isTyping = event.target.matches(":read-write");
    if (disabled || isTyping || event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    edit.undo();
  };
  const tools = [search, counter, pager, undo, button("Add an event", add, { disabled })];
  const node = html(
    "div",
    { class: "u-stack u-sheet-frame", tabindex: -1, onkeydown },
    html("div", { class: "u-scroll" }, table),
    html("div", { class: "u-bar" }, html("p", { class: "u-note" }, hint), tools),
  );
  return { node, show, reveal };
}

/** What is wrong with the sheet, with a way to each cell, and to say that a new outcome is meant. */
function faultList(model, faults, reveal) {
  const line = ({ row, column, message, novel }) => {
    const look = { disabled: model.kernel !== "live" };
    const admit = novel.length > 0 && button("Yes, add it", () => choose(model, "_admit", [column, novel]), look);
    const go = row !== null && button("Show", () => row < model.get("_rows").length && reveal(row, column));
    return html("div", { class: "u-bar" }, html("span", {}, message), html("div", { class: "u-choices" }, admit, go));
  };
  const more = faults.length > MOST_FAULTS ? `${faults.length - MOST_FAULTS} more cells are marked. ` : "";
  const effect = "Until the sheet is mended, the gains, the tree and Python keep the last events that were sound.";
  return [...faults.slice(0, MOST_FAULTS).map(line), html("p", { class: "u-note" }, more + effect)];
}

function draw(root, model) {
  const events = sheet(model, model.get("_tables"));
  const problem = html("div", { class: "u-problem u-stack", role: "alert" });
  const [gains, stage, key] = [
    html("div", { class: "u-scroll" }),
    html("div", { class: "u-scroll u-grown" }),
    html("div", { class: "u-stack" }),
  ];
  const titled = (title, ...parts) =>
    html("div", { class: "u-stack" }, html("div", { class: "u-caption" }, title), parts);
  const result = html("div", { class: "u-flow u-result" }, titled("Gains at the root", gains));
  result.append(titled("The tree", stage, key));
  root.append(events.node, problem, result);
  let shown, blamed;
  return () => {
    events.show();
    const [grown, faults] = [model.get("_result"), model.get("_faults")];
    problem.hidden = !faults.length;
    result.classList.toggle("u-stale", faults.length > 0);
    if (faults !== blamed) problem.replaceChildren(...faultList(model, (blamed = faults), events.reveal));
    if (grown === shown) return;
    shown = grown;
    gains.replaceChildren(gainTable(grown.gains));
    const drawing = cards(grown.picture);
    stage.parentNode.style.flexBasis = `${0.8 * drawing.width}px`; // a wide tree goes below the gains
    drawing.scale(Math.max(0.8, Math.min(1.1, stage.clientWidth / drawing.width)));
    stage.replaceChildren(set(drawing.node, { role: "img", "aria-label": "The tree that these events grow" }));
    const [top, frame] = [drawing.parts.get(0)[0], stage].map((part) => part.getBoundingClientRect());
    stage.scrollBy(0, top.top - frame.top - frame.height / 2); // to the root
    const note = html("p", { class: "u-note" }, `${grown.picture.note} ${grown.note}`.trim());
    key.replaceChildren(legend(grown.picture), glossary(grown.picture), note);
  };
}

export const view = widget(["_rows", "_faults", "_result"], draw, { fluid: true });
