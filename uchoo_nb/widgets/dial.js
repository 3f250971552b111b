import { amount, choose, html, nearest, plain, plot, slider, svg, swatch, widget } from "./kit.js";

const INKS = ["var(--ink)", "var(--alert)", "var(--muted)"];

/** The scores along the handle's axis. */
function scoreCurves(host, { stops, ticks, levels, curves, across, up }, pick) {
  const key = ({ name }, k) => html("span", {}, html("i", { class: "u-key", style: `color:${INKS[k]}` }), name);
  host.append(html("div", { class: "u-bar" }, html("span", { class: "u-caption" }, up), curves.map(key)));
  const span = (marks) => ({ low: marks[0], high: marks.at(-1) });
  const chart = plot(host, { height: 220, top: 34, x: { ...span(ticks), ticks, label: across }, y: span(levels) });
  for (const tick of levels) {
    chart.add("path", { class: "u-grid", d: `M${chart.x.start} ${chart.y(tick)}H${chart.x.end}` });
    chart.add("text", { x: chart.x.start - 8, y: chart.y(tick) + 4, "text-anchor": "end" }, plain(tick));
  }
  curves.forEach(({ values }, k) =>
    chart.add("path", { class: "u-line", style: `stroke:${INKS[k]}`, d: chart.line(stops, values) }),
  );
  const move = slider(chart, { name: "value", label: across, stops, pick });
  const dots = curves.map((_, k) => chart.dot(INKS[k]));
  return (i) => {
    move(i, plain(stops[i]));
    dots.forEach((place, k) => place(stops[i], curves[k].values[i]));
  };
}

/** A bar of class weights for each name, all on one scale. */
function weightBars(host, { bars, classes }) {
  const sum = (weights) => weights.reduce((total, weight) => total + weight);
  const most = Math.max(...bars.flatMap(({ weights }) => weights.map(sum)));
  const key = ({ name, colour }) => html("span", {}, swatch(colour), name);
  const rows = html("div", { class: "u-stack" });
  host.append(html("div", { class: "u-bar" }, html("span", { class: "u-caption" }, "Weight"), classes.map(key)), rows);
  const row = (name, weights) => {
    const [x, width] = [(c) => sum([0, ...weights.slice(0, c)]), (c) => weights[c]].map(
      (length) => (c) => `${(100 * length(c)) / most}%`,
    );
    const parts = classes.map(({ colour }, c) => svg("rect", { x: x(c), width: width(c), height: 18, fill: colour }));
    const figures = html("span", { class: "u-muted", "data-value": name }, weights.map(amount).join(" + "));
    const label = html("div", { class: "u-bar" }, html("span", {}, name), figures);
    return html("div", {}, label, svg("svg", { width: "100%", height: 18, "aria-hidden": "true" }, parts));
  };
  return (i) => rows.replaceChildren(...bars.map(({ name, weights }) => row(name, weights[i])));
}

function draw(root, model) {
  const tables = model.get("_tables");
  const [left, right] = [html("div"), html("div", { class: "u-stack" })];
  const sentence = html("p", { class: "u-verdict", "data-value": "sentence" });
  root.append(html("div", { class: "u-columns" }, left, right), sentence);
  const parts = [scoreCurves(left, tables, (i) => choose(model, "value", tables.stops[i])), weightBars(right, tables)];
  return () => {
    const i = nearest(tables.stops, model.get("value"));
    for (const show of parts) show(i);
    sentence.textContent = tables.sentences[i];
  };
}

export const view = widget(["value"], draw);
