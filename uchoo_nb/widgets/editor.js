import { button, choose, html, onCommit, set, widget } from "./kit.js";
import { cards, legend } from "./picture.js";

const PAGE = 8; // events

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

/** The sheet. Each row is a list of texts, of which the last is the weight; Python decides what they mean. */
function sheet(model, { columns, blank }) {
  const disabled = Boolean(model.offline);
  const table = html("table", { class: "u-table u-sheet" });
  const counter = html("span", { class: "u-muted" });
  let [rows, first] = [[], 0];

  const send = () => choose(model, "_rows", structuredClone(rows));
  const change = (edit) => () => {
    edit();
    list();
    send();
  };
  const turn = (by) => () => {
    first += by;
    list();
  };
  const [back, next] = [
    button("‹", turn(-PAGE), { "aria-label": "Earlier events" }),
    button("›", turn(PAGE), { "aria-label": "Later events" }),
  ];
  const pager = html("div", { class: "u-choices" }, back, next);
  const add = change(() => (first = rows.push([...blank]) - 1));

  function line(row, r) {
    const inputs = row.map((value, c) => {
      const listeners = onCommit((text) => {
        row[c] = text;
        if (c === row.length - 1) range.value = text;
        send();
      });
      const label = `${columns[c]} of event ${r}`;
      return html("input", {
        value,
        disabled,
        ...listeners,
        size: Math.max(4, value.length),
        "aria-label": label,
        "data-cell": `${r},${c}`,
      });
    });
    const oninput = () => {
      inputs.at(-1).value = row[row.length - 1] = range.value;
      send();
    };
    const most = Math.ceil(Math.max(10, ...rows.map((other) => 2 * Number(other.at(-1)) || 0)));
    const range = html("input", {
      type: "range",
      max: most,
      value: row.at(-1),
      disabled,
      oninput,
      "aria-label": `Drag the weight of event ${r}`,
    });
    const remove = button(
      "×",
      change(() => rows.splice(r, 1)),
      { disabled, "aria-label": `Remove event ${r}` },
    );
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, r),
      [...inputs, range, remove].map((cell) => html("td", {}, cell)),
    );
  }

  function list() {
    first = PAGE * Math.floor(Math.max(0, Math.min(first, rows.length - 1)) / PAGE);
    const head = html(
      "tr",
      {},
      html("td"),
      columns.map((name) => html("th", { scope: "col" }, name)),
      html("td", { colspan: 2 }),
    );
    table.replaceChildren(head, ...rows.slice(first, first + PAGE).map((row, k) => line(row, first + k)));
    [back.disabled, next.disabled] = [!first, first + PAGE >= rows.length];
    pager.hidden = rows.length <= PAGE;
    counter.textContent = pager.hidden
      ? ""
      : `${first} to ${Math.min(first + PAGE, rows.length) - 1} of ${rows.length} events`;
    flag();
  }

  function flag() {
    const faults = model.get("_result").faults.map(String);
    for (const input of table.querySelectorAll("[data-cell]")) input.ariaInvalid = faults.includes(input.dataset.cell);
  }

  const hint = disabled
    ? "Editing needs a notebook."
    : "A cell may be {a: 2, b: 1}, {any}, {60..80}, {70 +- 3} or empty.";
  const node = html(
    "div",
    { class: "u-stack" },
    html("div", { class: "u-scroll" }, table),
    html(
      "div",
      { class: "u-bar" },
      html("p", { class: "u-note" }, hint),
      counter,
      pager,
      button("Add an event", add, { disabled }),
    ),
  );
  const show = () => {
    if (JSON.stringify(rows) === JSON.stringify(model.get("_rows"))) return flag();
    rows = structuredClone(model.get("_rows"));
    list();
  };
  return { node, show };
}

function draw(root, model) {
  const events = sheet(model, model.get("_tables"));
  const problem = html("p", { class: "u-problem", role: "alert" });
  const [gains, stage, key] = [
    html("div", { class: "u-scroll" }),
    html("div", { class: "u-scroll u-grown" }),
    html("div"),
  ];
  const titled = (title, ...parts) =>
    html("div", { class: "u-stack" }, html("div", { class: "u-caption" }, title), parts);
  root.append(
    events.node,
    problem,
    html("div", { class: "u-flow" }, titled("Gains at the root", gains), titled("The tree", stage, key)),
  );
  let shown;
  return () => {
    events.show();
    const result = model.get("_result");
    if (result === shown) return;
    shown = result;
    problem.textContent = result.problem;
    gains.replaceChildren(gainTable(result.gains));
    const drawing = cards(result.picture);
    drawing.scale(Math.max(0.8, Math.min(1.1, stage.clientWidth / drawing.width)));
    stage.replaceChildren(set(drawing.node, { role: "img", "aria-label": "The tree that these events grow" }));
    key.replaceChildren(legend(result.picture));
  };
}

export const view = widget(["_rows", "_result"], draw, { fluid: true });
