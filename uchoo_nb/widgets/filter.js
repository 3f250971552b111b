import { SHARE, amount, choose, html, nearest, plot, set, slider, tile, wholePercent, widget } from "./kit.js";
import { cards, glossary, legend, outline } from "./picture.js";

const CURVES = { leaves: "var(--muted)", coverage: "var(--ink)", error: "var(--alert)" };
const ERROR_AXES = [0.01, 0.02, 0.04, 0.06, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1];

/** The three curves along one control. Error is small beside the other two, and has the axis on the right. */
function sweep(host, { name, title, across, stops, pick, allLeaves }) {
  host.append(html("div", { class: "u-caption" }, title));
  const chart = plot(host, { height: 184, top: 34, right: 38, x: across, y: SHARE });
  const { add, line, x, y } = chart;
  const ticks = SHARE.ticks.map((tick) => add("text", { class: "u-alert", x: x.end + 7, y: y(tick) + 4 }));
  const lines = Object.entries(CURVES).map(([curve, colour]) =>
    add("path", { class: `u-line u-${curve}`, style: `stroke:${colour}` }),
  );
  const move = slider(chart, { name, label: title, stops, pick });
  const dots = Object.values(CURVES).map(chart.dot);
  let [drawn, scaled] = [];
  return (i, other, read) => {
    if (other !== drawn) {
      drawn = other;
      const column = (curve) => stops.map((_, k) => read(curve, k));
      const worst = Math.max(...column("error"));
      const most = ERROR_AXES.find((limit) => limit >= worst);
      const share = (values, whole) => values.map((value) => (value === null ? null : value / whole));
      scaled = [share(column("leaves"), allLeaves), column("coverage"), share(column("error"), most)];
      scaled.forEach((values, k) => set(lines[k], { d: line(stops, values) }));
      const known = scaled[2].some((value) => value !== null);
      ticks.forEach((tick, k) => (tick.textContent = known ? wholePercent(most * SHARE.ticks[k]) : ""));
    }
    move(i, String(stops[i]));
    dots.forEach((place, k) => place(stops[i], scaled[k][i]));
  };
}

/** The tree, with words if they would be legible. A box fades once no leaf at or below it is kept. */
function fadingTree(host, note, { picture, passes }) {
  const width = host.clientWidth;
  let drawing = picture.boxes.length < 40 && cards(picture);
  const factor = drawing && Math.min(1.15, width / drawing.width, 540 / drawing.height);
  if (factor >= 0.72) {
    drawing.scale(factor);
    host.after(glossary(picture));
  } else {
    drawing = outline(picture, width, 250);
    note.prepend("A dot is a leaf, sized by its weight. ");
  }
  host.append(set(drawing.node, { role: "img", "aria-label": "The tree, with its dropped leaves faded" }));
  let before = [];
  return (i, j) => {
    const kept = passes.map((pairs) => pairs.some(([filters, confidences]) => i < filters && j < confidences));
    for (let k = kept.length - 1; k > 0; k--) kept[picture.boxes[k].above] ||= kept[k];
    for (const [k, parts] of drawing.parts) {
      if (kept[k] !== before[k]) for (const part of parts) part.classList.toggle("u-dropped", !kept[k]);
    }
    before = kept;
  };
}

function draw(root, model) {
  const tables = model.get("_tables");
  const { leaf_filter: filters, min_confidence: confidences, leaves, coverage, error } = tables;
  const allLeaves = tables.allLeaves;
  const labels = {
    leaves: ["Leaves kept", `of ${amount(allLeaves)}`],
    coverage: ["Answered", "of the cases"],
    error: ["Wrong", "of the answers"],
  };
  const tiles = Object.entries(labels).map(([name, [label, hint]]) => {
    const made = tile(name, label, { colour: CURVES[name], hint });
    made.title.prepend(html("i", { class: `u-key u-${name}`, style: `color:${CURVES[name]}` }));
    return made;
  });
  const [left, right, stage] = [html("div"), html("div"), html("div", { class: "u-stage" })];
  const note = html("p", { class: "u-note" }, `${tables.note} ${tables.picture.note}`);
  root.append(
    html(
      "div",
      { class: "u-tiles" },
      tiles.map(({ node }) => node),
    ),
    html("div", { class: "u-columns" }, left, right),
    stage,
    html("div", { class: "u-bar" }, legend(tables.picture), note),
  );
  const control = (host, name, title, across) => {
    const stops = tables[name];
    const pick = (k) => choose(model, name, stops[k]);
    return sweep(host, { name, title, stops, pick, allLeaves, across: { high: stops.at(-1), ...across } });
  };
  const showFilter = control(left, "leaf_filter", "Leaf filter F", {
    root: true,
    ticks: [0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1].filter((tick) => tick <= filters.at(-1)),
    label: "least share of the weight that a leaf needs",
  });
  const showConfidence = control(right, "min_confidence", "Least confidence", {
    ticks: [0, 0.25, 0.5, 0.75, 1],
    label: "least probability that an answer needs",
  });
  const showTree = fadingTree(stage, note, tables);
  return () => {
    const i = nearest(filters, model.get("leaf_filter"));
    const j = nearest(confidences, model.get("min_confidence"));
    tiles[0].show(leaves[i][j] / allLeaves, amount(leaves[i][j]));
    tiles[1].show(coverage[i][j]);
    tiles[2].show(error[i][j]);
    showFilter(i, j, (curve, k) => tables[curve][k][j]);
    showConfidence(j, i, (curve, k) => tables[curve][i][k]);
    showTree(i, j);
  };
}

export const view = widget(["leaf_filter", "min_confidence"], draw);
