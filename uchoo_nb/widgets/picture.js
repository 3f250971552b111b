// Draws the boxes that `uchoo_nb.plots.layout` made. Each box is followed by those of its subtree.
import { html, percent, svg, swatch } from "./kit.js";

export function legend({ classes }) {
  const entries = classes.length > 28 ? [] : classes; // beyond that the colours repeat
  return html(
    "div",
    { class: "u-legend" },
    entries.map(({ name, colour }) => html("span", {}, swatch(colour), name)),
  );
}

/** The top of each box that is on show. The rows under a `folded` box close up. */
export function tops({ boxes, sizes }, folded) {
  const top = new Map();
  const spans = new Map();
  let rows = 0;
  boxes.forEach(({ above, kind }, i) => {
    if (above >= 0 && (!top.has(above) || folded.has(above))) return;
    top.set(i, kind === "test" && !folded.has(i) ? NaN : sizes.margin + sizes.row * rows++);
  });
  for (const i of [...top.keys()].reverse()) {
    if (spans.has(i)) top.set(i, (spans.get(i).first + spans.get(i).last) / 2);
    spans.set(boxes[i].above, { last: top.get(i), ...spans.get(boxes[i].above), first: top.get(i) });
  }
  const width = Math.max(...[...top.keys()].map((i) => boxes[i].x + boxes[i].width)) + sizes.margin;
  return { top, width, height: sizes.row * (rows - 1) + sizes.height + 2 * sizes.margin };
}

function card(box, picture, y) {
  const { sizes, classes } = picture;
  let x = sizes.pad;
  const bar = box.proba.map(([k, share]) => {
    const width = share * (box.width - 2 * sizes.pad);
    x += width;
    return svg("rect", { x: x - width, y: sizes.barY, width, height: sizes.barHeight, fill: classes[k].colour });
  });
  const tint = box.kind === "leaf" ? `--class:${classes[box.answer].colour}` : undefined;
  const kinds = `u-box u-${box.kind}${box.withheld ? " u-withheld" : ""}`;
  return svg(
    "g",
    { class: kinds, transform: `translate(${box.x} ${y})`, style: tint, "data-node": box.node },
    svg("title", {}, tip(picture, box)),
    svg("rect", { class: "u-card", width: box.width, height: sizes.height, rx: 6 }),
    svg("text", { class: "u-title", x: sizes.pad, y: sizes.titleY }, box.title),
    svg("text", { x: sizes.pad, y: sizes.detailY }, box.detail),
    bar,
  );
}

function branch(box, { boxes, conditions, sizes }, from, to) {
  const [parent, { height, bend }] = [boxes[box.above], sizes];
  const [x, start, end] = [parent.x + parent.width, from + height / 2, to + height / 2];
  const d = `M${x} ${start}C${x + 0.6 * bend} ${start} ${x + 0.1 * bend} ${end} ${x + bend} ${end}H${box.x}`;
  const baselines = [end - box.edge / 2 - 4, end + box.edge / 2 + 11];
  return svg(
    "g",
    { class: "u-branch" },
    svg("path", { d, "stroke-width": box.edge }),
    svg("title", {}, conditions[box.branch]),
    box.label.map((line, k) => svg("text", { x: x + bend, y: baselines[k] }, line)),
  );
}

/** The tree in full, from left to right. `parts` maps each box on show to its card and its branch. */
export function cards(picture, folded = new Set()) {
  const { boxes } = picture;
  const { top, width, height } = tops(picture, folded);
  const [branches, fronts, parts] = [svg("g"), svg("g"), new Map()];
  for (const [i, y] of top) {
    const box = boxes[i];
    const edge = i ? branches.appendChild(branch(box, picture, top.get(box.above), y)) : svg("g");
    parts.set(i, [fronts.appendChild(card(box, picture, y)), edge]);
  }
  const node = svg("svg", { class: "u-tree" }, branches, fronts);
  const scale = (factor, spare = 0) => {
    node.setAttribute("viewBox", `0 0 ${width + spare} ${height}`);
    node.setAttribute("width", (width + spare) * factor);
    node.setAttribute("height", height * factor);
  };
  return { node, parts, width, height, scale };
}

/** A tree too large for its words, from the top down: each leaf is a dot whose area grows with its weight. */
export function outline(picture, width, height) {
  const { boxes, classes, sizes } = picture;
  const { top, height: span } = tops(picture, new Set());
  const deepest = Math.max(1, ...boxes.map(({ depth }) => depth));
  const place = (i) => [
    (18 + ((width - 36) * (top.get(i) + sizes.height / 2)) / span).toFixed(1),
    12 + Math.round(((height - 34) * boxes[i].depth) / deepest),
  ];
  const least = Math.max(1.6, Math.min(3.5, (0.4 * width * sizes.row) / span));
  const [branches, dots, parts] = [svg("g", { class: "u-branch" }), svg("g"), new Map()];
  boxes.forEach((box, i) => {
    const [[x0, y0], [x, y]] = [place(Math.max(0, box.above)), place(i)];
    const d = `M${x0} ${y0}C${x0} ${(y0 + y) / 2} ${x} ${(y0 + y) / 2} ${x} ${y}`;
    parts.set(i, [branches.appendChild(svg("path", { d, "stroke-width": Math.max(0.8, 0.7 * box.edge) }))]);
    if (box.kind === "test") return;
    const r = Math.max(least, 22 * Math.sqrt(box.weight / boxes[0].weight));
    const words = svg("title", {}, tip(picture, box));
    const look = {
      class: "u-leaf",
      cx: x,
      cy: y,
      r,
      style: `--class:${classes[box.answer].colour}`,
      "data-node": box.node,
    };
    parts.get(i).push(dots.appendChild(svg("circle", look, words)));
  });
  return { node: svg("svg", { class: "u-outline", width, height }, branches, dots), parts };
}

export const rule = ({ conditions }, box) => (box.rule.length ? box.rule.map((k) => conditions[k]) : ["always"]);
export const ruleText = (picture, box) => rule(picture, box).join(" and ");

/** All that a box says, with nothing shortened. */
function tip(picture, box) {
  const name = box.kind === "leaf" ? picture.classes[box.answer].name : picture.attributes[box.attribute];
  return `${ruleText(picture, box)}\n${box.kind === "leaf" ? "→" : "Tests"} ${name}: ${box.detail}`;
}

/** The answer for a "case" or a "leaf", in words. If it is withheld, `because` says why. */
export function answerLine(subject, { name, colour }, confidence, because) {
  const label = html("b", { "data-value": `${subject}-answer` }, name);
  const words = because
    ? [
        html("b", {}, "No answer"),
        ` for this ${subject}. It would be `,
        label,
        `, at ${percent(confidence)}. ${because}`,
      ]
    : [`Answer for this ${subject}: `, swatch(colour), label, `, with a probability of ${percent(confidence)}`];
  return html("p", { class: "u-verdict" }, words);
}

/** The `most` largest of some [class, share] pairs, as bars. */
export function shareBars(classes, shares, key, most = 8) {
  const largest = shares.toSorted((a, b) => b[1] - a[1]);
  const row = ([k, share]) => {
    const bar = html("i", { style: `background:${classes[k].colour};transform:scaleX(${share})` });
    return [
      html("span", { class: "u-name" }, swatch(classes[k].colour), classes[k].name),
      html("span", { class: "u-meter" }, bar),
      html("b", { "data-value": key }, percent(share)),
    ];
  };
  const rest = largest.length > most && html("span", { class: "u-muted" }, `and ${largest.length - most} more`);
  return html("div", { class: "u-shares" }, largest.slice(0, most).flatMap(row), rest);
}

/** What the words in the boxes mean, as far as this tree uses them. */
export function glossary({ boxes }) {
  const terms = [
    ["Weight", " counts the training cases that reach a box. "],
    boxes.some(({ kind }) => kind === "leaf") && ["A percentage", " is the probability of the leaf's answer. "],
    boxes.some(({ soft }) => soft) && [
      "Soft -a/+b",
      ": values up to a below the cut or b above it take both branches. ",
    ],
    boxes.some(({ withheld }) => withheld) && ["A grey box", " withholds its answer. "],
  ];
  const words = terms.filter(Boolean).flatMap(([term, meaning]) => [html("b", {}, term), meaning]);
  return html("p", { class: "u-note" }, words);
}
