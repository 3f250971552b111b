import { SHARE, amount, button, choose, html, nearest, plot, set, slider, swatch, tile, widget } from "./kit.js";

const CELLS = { tp: "found", fp: "false alarms", fn: "missed", tn: "cleared" };
const SCORES = {
  Accuracy: "of all calls are right",
  Precision: "of the alarms are true",
  Recall: "of the positives are found",
  Fbeta: "weighs those two",
};

/** The positives' scores stand on a middle line, and the negatives' hang from it. */
function histograms(host, tables, pick) {
  const { threshold: stops, edges, ticks, classes } = tables;
  const across = { low: stops[0], high: stops.at(-1), ticks, label: "score (each histogram has its own scale)" };
  const chart = plot(host, { height: 250, left: 4, right: 4, top: 28, x: across, y: { low: -1.32, high: 1.32 } });
  const { x, y, add } = chart;
  classes.forEach(({ histogram, colour }, k) => {
    const peak = Math.max(...histogram);
    const bar = (weight, i) => {
      const height = (k ? 1 : -1) * Math.max(1.5, (y(0) - y(1)) * (weight / peak));
      return weight
        ? `M${x(edges[i]) + 0.5} ${y(0) + (k ? 1 : -1)}v${height}H${x(edges[i + 1]) - 0.5}v${-height}z`
        : "";
    };
    add("path", { d: histogram.map(bar).join(""), fill: colour });
  });
  add("path", { class: "u-grid", d: `M${x.start} ${y(0)}H${x.end}` });
  const veil = add("rect", { class: "u-veil", x: 0, y: y.end, height: y.start - y.end - 1 });
  const corners = Object.keys(CELLS).map((cell) => {
    const called = cell.endsWith("p");
    const place = { x: called ? x.end : x.start, y: ["tp", "fn"].includes(cell) ? y.end + 10 : y.start - 5 };
    return [cell, add("text", { class: "u-corner", ...place, "text-anchor": called ? "end" : "start" })];
  });
  const move = slider(chart, { name: "threshold", label: "Threshold", stops, pick });
  return (i) => {
    set(veil, { width: x(stops[i]) });
    for (const [cell, text] of corners) text.textContent = `${amount(tables[cell][i])} ${CELLS[cell]}`;
    move(i, String(stops[i]));
  };
}

function matrix(host, tables) {
  const cells = {};
  const cell = (name, { colour }) => {
    cells[name] = html("b", { "data-value": name });
    const kind = name.startsWith("t") ? "u-right" : "u-wrong";
    return html("td", { class: kind, style: `--class:${colour}` }, cells[name], html("span", {}, CELLS[name]));
  };
  const head = (scope, word, { name }) =>
    html("th", { scope }, html("span", {}, word), html("div", { title: name }, name));
  const [positive, negative] = tables.classes;
  const rows = [
    [html("td"), head("col", "actually", positive), head("col", "actually", negative)],
    [head("row", "called", positive), cell("tp", positive), cell("fp", negative)],
    [head("row", "called", negative), cell("fn", positive), cell("tn", negative)],
  ];
  host.append(
    html(
      "table",
      { class: "u-matrix" },
      rows.map((row) => html("tr", {}, row)),
    ),
  );
  return (i) => Object.entries(cells).forEach(([name, node]) => (node.textContent = amount(tables[name][i])));
}

function curve(host, tables, { title, xs, ys, label, chance }) {
  host.append(html("div", { class: "u-caption" }, title));
  const { node, add, line, dot } = plot(host, { height: 164, x: { ...SHARE, label }, y: SHARE });
  set(node, { role: "img", "aria-label": title });
  add("path", { class: "u-chance", d: line([0, 1], chance) });
  add("path", { class: "u-line", d: line(xs, ys) });
  const place = dot(tables.classes[0].colour);
  return (i) => place(xs[i], ys[i]);
}

function draw(root, model) {
  const tables = model.get("_tables");
  const { threshold: stops, betas, classes, prevalence, costs } = tables;
  const chosenBeta = () =>
    betas[
      nearest(
        betas.map(({ beta }) => beta),
        model.get("beta"),
      )
    ];
  const pick = (i) => choose(model, "threshold", stops[i]);

  const choices = betas.map(({ beta }) => button(`F${beta}`, () => choose(model, "beta", beta)));
  const best = button("", () => pick(chosenBeta().best), { "data-action": "best" });
  const cheapest = costs && button("Least cost", () => pick(costs.best), { "data-action": "cheapest" });
  const tiles = Object.entries(SCORES).map(([name, hint]) => tile(name.toLowerCase(), name, { hint }));
  if (costs) tiles.push(tile("cost", "Cost", { colour: "var(--alert)", hint: costs.hint }));
  const dearest = costs && (Math.max(...costs.mean) || 1);
  const [stage, square, left, right] = [0, 1, 2, 3].map(() => html("div"));
  root.append(
    html(
      "div",
      { class: "u-bar" },
      html(
        "div",
        { class: "u-legend" },
        classes.map(({ name, colour }) => html("span", {}, swatch(colour), name)),
      ),
      html("div", { class: "u-choices", role: "group", "aria-label": "How much recall counts" }, choices),
      best,
      cheapest,
    ),
    html("p", { class: "u-note" }, tables.note),
    stage,
    html(
      "div",
      { class: "u-tiles" },
      tiles.map(({ node }) => node),
    ),
    html("div", { class: "u-columns u-three" }, square, left, right),
  );
  const { recall, precision, fpr } = tables;
  const parts = [
    histograms(stage, tables, pick),
    matrix(square, tables),
    curve(left, tables, {
      title: "Precision",
      xs: recall,
      ys: precision,
      label: "recall",
      chance: [prevalence, prevalence],
    }),
    curve(right, tables, { title: "Recall (ROC)", xs: fpr, ys: recall, label: "false positive rate", chance: [0, 1] }),
  ];
  return () => {
    const i = nearest(stops, model.get("threshold"));
    const chosen = chosenBeta();
    for (const show of parts) show(i);
    [tables.accuracy, precision, recall, chosen.score].forEach((column, k) => tiles[k].show(column[i]));
    if (costs) tiles[4].show(costs.mean[i] / dearest, amount(costs.mean[i]));
    tiles[3].title.textContent = `F${chosen.beta}`;
    best.textContent = `Jump to the best F${chosen.beta}`;
    best.disabled = chosen.best === null;
    choices.forEach((choice, k) => choice.setAttribute("aria-pressed", betas[k] === chosen));
  };
}

export const view = widget(["threshold", "beta"], draw);
