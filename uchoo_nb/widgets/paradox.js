import { SHARE, amount, choose, html, nearest, plot, slider, svg, set, tile, wholePercent, widget } from "./kit.js";

const PEOPLE = 1000;
const COLUMN = 20; // people
const GROUPS = { tp: "ill and found", fn: "ill and missed", fp: "false alarms", tn: "cleared" };
const LINES = ["var(--ink)", "var(--alert)"];

/** The outline of the first `count` people, who fill column after column. The style sheet cuts it into dots. */
const firstPeople = (count) => `M0 0H${Math.floor(count / COLUMN) + 1}V${count % COLUMN}h-1V${COLUMN}H0z`;

/** A thousand people as dots, the ill first, under one strategy's scores. */
function crowd(strategy, k) {
  const tiles = [tile(`accuracy-${k}`, "Accuracy", { colour: LINES[k] }), tile(`f1-${k}`, "F1", { colour: LINES[k] })];
  const groups = Object.entries(GROUPS).map(([cell, label]) => ({
    cell,
    label,
    dots: svg("path", { class: `u-${cell}` }),
    count: html("span", { "data-value": `${cell}-${k}` }),
  }));
  const layers = groups.map(({ dots }) => dots).reverse();
  const key = ({ cell, count }) => html("span", {}, html("i", { class: `u-swatch u-${cell}` }), count);
  const node = html(
    "div",
    { class: "u-stack" },
    html("div", { class: "u-caption" }, html("i", { class: "u-key", style: `color:${LINES[k]}` }), strategy.name),
    html(
      "div",
      { class: "u-tiles" },
      tiles.map(({ node }) => node),
    ),
    svg("svg", { class: "u-crowd", viewBox: `0 0 ${PEOPLE / COLUMN} ${COLUMN}`, "aria-hidden": "true" }, layers),
    html("div", { class: "u-legend u-pairs" }, groups.map(key)),
  );
  const show = (i) => {
    tiles[0].show(strategy.accuracy[i]);
    tiles[1].show(strategy.f1[i]);
    let total = 0;
    for (const { cell, label, dots, count } of groups) {
      total += strategy[cell][i];
      set(dots, { d: firstPeople(Math.round(total)) });
      count.textContent = `${amount(strategy[cell][i])} ${label}`;
    }
  };
  return { node, show };
}

function race(host, { prevalence: stops, strategies }, { score, title, pick }) {
  host.append(html("div", { class: "u-caption" }, title));
  const ticks = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1].filter((tick) => tick <= stops.at(-1));
  const across = { high: stops.at(-1), root: true, ticks, format: wholePercent, label: "share of people who are ill" };
  const chart = plot(host, { height: 190, top: 34, x: across, y: SHARE });
  strategies.forEach(({ name, [score]: scores }, k) => {
    chart.add("path", { class: "u-line", style: `stroke:${LINES[k]}`, d: chart.line(stops, scores) });
    const y = chart.y(scores.at(-1)) + (k && score === "accuracy" ? 14 : -5);
    chart.add("text", { x: chart.x.end, y, "text-anchor": "end", style: `fill:${LINES[k]}` }, name);
  });
  const move = slider(chart, { name: "prevalence", label: `Prevalence, with ${title}`, stops, pick });
  const dots = LINES.map(chart.dot);
  return (i) => {
    move(i, wholePercent(stops[i]));
    dots.forEach((place, k) => place(stops[i], strategies[k][score][i]));
  };
}

function draw(root, model) {
  const tables = model.get("_tables");
  const pick = (i) => choose(model, "prevalence", tables.prevalence[i]);
  const [left, right] = [html("div"), html("div")];
  const verdict = html("p", { class: "u-verdict", "data-value": "verdict" });
  const crowds = tables.strategies.map(crowd);
  root.append(
    html("div", { class: "u-columns" }, left, right),
    verdict,
    html(
      "div",
      { class: "u-columns" },
      crowds.map(({ node }) => node),
    ),
    html("p", { class: "u-note" }, tables.note),
  );
  const parts = [
    race(left, tables, { score: "accuracy", title: "Accuracy", pick }),
    race(right, tables, { score: "f1", title: "F1", pick }),
    ...crowds.map(({ show }) => show),
  ];
  return () => {
    const i = nearest(tables.prevalence, model.get("prevalence"));
    for (const show of parts) show(i);
    verdict.textContent = tables.verdict[i];
  };
}

export const view = widget(["prevalence"], draw);
