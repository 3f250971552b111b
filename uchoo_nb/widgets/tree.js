import { amount, button, choose, hasModifier, html, percent, set, svg, widget } from "./kit.js";
import { answerLine, cards, glossary, legend, rule, shareBars, tops } from "./picture.js";
import { caseForm } from "./case.js";

const BADGE = 52; // room to the right of the last leaves for their masses
const PORT_HEIGHT = 476;
const LEGIBLE = 0.75; // the least zoom at which the words can be read

/** The panel about one node: its answer if it is a leaf, its rule, and the training cases behind it. */
function describe(picture, box, node) {
  if (!box) return [html("p", { class: "u-note" }, `Node ${node} is not drawn. Raise max_leaves to see it.`)];
  const isLeaf = box.kind === "leaf";
  const title = isLeaf ? `Leaf ${node} ` : `Node ${node} tests ${picture.attributes[box.attribute]}`;
  const because = box.withheld && "The model's options withhold it.";
  const conditions = rule(picture, box).map((condition) => html("li", {}, condition));
  const part = `weight ${amount(box.weight)}, ${percent(box.weight / picture.boxes[0].weight)} of all`;
  const differs = "The answer's probability is smoothed, so it can differ from these shares.";
  const [own] = box.shares.filter(([k]) => k === box.answer).map(([, share]) => share);
  return [
    html(
      "div",
      { class: "u-stack" },
      html("div", { class: "u-caption", "data-value": "node" }, title),
      isLeaf && answerLine("leaf", picture.classes[box.answer], box.confidence, because),
      html("ul", { class: "u-rule-text", "data-value": "rule" }, conditions),
    ),
    html(
      "div",
      { class: "u-stack" },
      html("div", { class: "u-caption" }, "Training cases here ", html("span", { class: "u-muted" }, part)),
      shareBars(picture.classes, box.shares, "share"),
      html("p", { class: "u-note" }, isLeaf && percent(own ?? 0) !== percent(box.confidence) && differs),
    ),
  ];
}

/** Dragging pans the scrolling `port`, and the wheel with Ctrl, or a pinch, zooms it. */
function panAndZoom(port, zoomBy) {
  let grip = null;
  set(port, {
    onpointerdown(event) {
      const onScrollBar =
        event.target === port && (event.offsetX >= port.clientWidth || event.offsetY >= port.clientHeight);
      if (event.pointerType !== "mouse" || event.button || onScrollBar) return;
      grip = { x: event.clientX, y: event.clientY, left: port.scrollLeft, top: port.scrollTop };
    },
    onpointermove(event) {
      if (!event.buttons) grip = null;
      if (!grip) return;
      const [dx, dy] = [event.clientX - grip.x, event.clientY - grip.y];
      if (Math.hypot(dx, dy) > 4) port.setPointerCapture(event.pointerId); // so that the drag is not also a click
      port.scrollTo(grip.left - dx, grip.top - dy);
    },
    onpointerup: () => (grip = null),
    onwheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = port.getBoundingClientRect();
      zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 160), event.clientX - left, event.clientY - top);
    },
  });
}

function draw(root, model, kept) {
  const tables = model.get("_tables");
  const { picture } = tables;
  const { boxes, sizes } = picture;
  const places = new Map(boxes.map(({ node }, i) => [node, i]));
  const folded = (kept.folded ??= new Set(tables.folded));
  const port = html("div", { class: "u-port" });
  const details = html("div", { class: "u-columns", "aria-live": "polite" });
  const select = (i) => choose(model, "selected", boxes[i].node);
  const selected = () => places.get(model.get("selected"));
  const placeOf = (node) => places.get(node) ?? placeOf(tables.tree.parent[node]); // or of what stands for it
  const canvas = { boxOf: (node) => boxes[placeOf(node)], select: (node) => select(placeOf(node)) };
  const form = tables.tree && caseForm(model, tables, canvas);
  let drawing, zoom, marked, masses;

  function zoomBy(factor, x = port.clientWidth / 2, y = port.clientHeight / 2) {
    const before = zoom;
    const [left, top] = [port.scrollLeft + x, port.scrollTop + y];
    zoom = Math.max(LEGIBLE, Math.min(2.5, zoom * factor));
    drawing.scale(zoom, BADGE);
    port.scrollTo((left * zoom) / before - x, (top * zoom) / before - y);
  }
  const fitting = ({ width, height }) => Math.min(1.15, (port.offsetWidth - 4) / (width + BADGE), PORT_HEIGHT / height);

  /** Scrolls to a box if it is out of sight. A leaf goes to the right, so that the way to it shows. */
  function bringIntoView(i) {
    const [box, frame] = [drawing.parts.get(i)[0].getBoundingClientRect(), port.getBoundingClientRect()];
    const outside = (low, high, start, end) => low < start || high > end - 16;
    const across = boxes[i].kind === "test" ? box.left - frame.left - 16 : box.right - frame.right + 24;
    port.scrollBy(
      outside(box.left, box.right, frame.left, frame.right) ? across : 0,
      outside(box.top, box.bottom, frame.top, frame.bottom) ? (box.top + box.bottom - frame.top - frame.bottom) / 2 : 0,
    );
  }

  function decorate(i, [card, branch]) {
    const box = boxes[i];
    const label = `${box.label.join(" ")} ${box.title}, ${box.detail}`;
    set(card, {
      role: "treeitem",
      tabindex: -1,
      "aria-level": box.depth + 1,
      "aria-label": label,
      onclick: () => select(i),
    });
    const middle = sizes.height / 2;
    if (box.kind === "test") {
      const sign = svg("path", { d: folded.has(i) ? "M-3 0h6M0-3v6" : "M-3 0h6" });
      const circles = [svg("circle", { class: "u-reach", r: 20 }), svg("circle", { r: 7 })];
      const look = { class: "u-fold", transform: `translate(${box.width + 2} ${middle})`, onclick: () => toggle(i) };
      set(card, { "aria-expanded": String(!folded.has(i)) }).append(svg("g", look, ...circles, sign));
    }
    const mass = masses?.[i];
    if (masses) for (const part of [card, branch]) part.classList.add(mass ? "u-lit" : "u-unlit");
    if (!mass) return;
    branch.firstChild?.setAttribute("stroke-width", Math.max(mass * box.edge, 1 + 3 * mass));
    const ends = box.kind !== "test" || folded.has(i);
    const place = ends ? { x: box.width + (box.kind === "test" ? 12 : 5), y: middle + 4 } : { x: 2, y: -3 };
    card.append(svg("text", { class: "u-mass", "data-value": "mass", ...place }, percent(mass)));
  }

  function redraw() {
    const focused = port.contains(document.activeElement);
    const [left, top] = [port.scrollLeft, port.scrollTop];
    drawing = cards(picture, folded);
    for (const [i, parts] of drawing.parts) decorate(i, parts);
    zoom ??= Math.max(0.85, fitting(drawing));
    drawing.scale(zoom, BADGE);
    port.replaceChildren(set(drawing.node, { role: "tree", "aria-label": "The tree" }));
    port.scrollTo(left, top);
    marked = null;
    mark(focused);
  }

  function mark(focus) {
    if (marked) set(marked, { tabindex: -1, "aria-selected": "false" });
    const i = drawing.parts.has(selected()) ? selected() : 0;
    marked = set(drawing.parts.get(i)[0], { tabindex: 0, "aria-selected": String(i === selected()) });
    if (focus) marked.focus({ preventScroll: true });
  }

  /** Folds or unfolds a test, which stays where it is on the screen if it can. */
  function toggle(i) {
    const top = () => drawing.parts.get(i)[0].getBoundingClientRect().top;
    const before = top();
    select(i);
    if (!folded.delete(i)) folded.add(i);
    redraw();
    port.scrollBy(0, top() - before);
  }

  /** Folds just these tests, at a fresh zoom. A large tree is mostly empty space, so we turn to where boxes are. */
  function refold(tests, least = 0.85) {
    folded.clear();
    for (const i of tests) folded.add(i);
    const { top, ...size } = tops(picture, folded);
    zoom = Math.max(least, fitting(size));
    redraw();
    const [width, height] = [port.clientWidth / zoom, port.clientHeight / zoom];
    const corner = (i) => [
      Math.max(0, boxes[i].x + boxes[i].width + BADGE - width),
      Math.max(0, top.get(i) - height / 2),
    ];
    const crowd = (i) => {
      const [x, y] = corner(i);
      let count = 0;
      for (const [k, at] of top)
        count += at >= y && at < y + height && boxes[k].x >= x && boxes[k].x < x + width - BADGE;
      return count;
    };
    const isReadable = (i) => top.has(i) && crowd(i) >= Math.min(top.size, Math.round(width / 160));
    const heaviestFirst = [...top.keys()].sort((a, b) => boxes[b].weight - boxes[a].weight);
    const [x, y] = corner([selected(), ...heaviestFirst].find(isReadable) ?? 0);
    port.scrollTo(x * zoom, y * zoom);
  }

  /** Shrinks the tree to the pane. What would then be too small to read is folded instead, the lightest first. */
  function fit() {
    const closed = new Set([...boxes.keys()].filter((i) => boxes[i].kind === "test"));
    const open = [...drawing.parts.keys()].filter((i) => closed.has(i) && !folded.has(i));
    for (const i of open.sort((a, b) => boxes[b].weight - boxes[a].weight)) {
      if (i && closed.has(boxes[i].above)) continue;
      closed.delete(i);
      if (i && fitting(tops(picture, closed)) < LEGIBLE) closed.add(i);
    }
    refold(closed, LEGIBLE);
  }

  function navigate(event) {
    const i = drawing.parts.has(selected()) ? selected() : 0;
    const order = [...drawing.parts.keys()];
    const step = (by) => select(order[order.indexOf(i) + by] ?? i);
    const isTest = boxes[i].kind === "test";
    const action = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      ArrowRight: () => isTest && (folded.has(i) ? toggle(i) : step(1)),
      ArrowLeft: () => (isTest && !folded.has(i) ? toggle(i) : select(Math.max(0, boxes[i].above))),
      Enter: () => isTest && toggle(i),
      Home: () => select(0),
      End: () => select(order.at(-1)),
      "+": () => zoomBy(1.25),
      "-": () => zoomBy(0.8),
    }[event.key];
    if (!action || hasModifier(event)) return;
    event.preventDefault();
    action();
  }

  const tools = [
    button("−", () => zoomBy(0.8), { "aria-label": "Zoom out" }),
    button("+", () => zoomBy(1.25), { "aria-label": "Zoom in" }),
    button("Fit", fit),
    button("Unfold all", () => refold([])),
    button("Fold", () => refold(tables.folded)),
  ].slice(0, tables.folded.length ? 5 : 4);
  root.append(
    html("div", { class: "u-bar" }, legend(picture), html("div", { class: "u-choices" }, tools)),
    set(port, { onkeydown: navigate }),
    html("div", {}, glossary(picture), html("p", { class: "u-note" }, `${picture.note} ${tables.note}`)),
    details,
  );
  if (form) root.insertBefore(form.node, tables.caseFirst ? root.querySelector(".u-bar") : null);
  panAndZoom(port, zoomBy);

  /** Lights the boxes that a case passes, and unfolds its main paths. */
  function light(decision) {
    masses = decision && boxes.map(() => 0);
    for (const { node, mass } of decision?.ends ?? []) masses[placeOf(node)] += mass;
    for (let i = boxes.length - 1; masses && i > 0; i--) masses[boxes[i].above] += masses[i];
    masses?.forEach((mass, i) => mass >= 0.2 && folded.delete(i));
  }

  let shown, lit;
  return () => {
    const decision = form?.show() ?? null;
    const isNew = decision !== lit;
    if (isNew) light((lit = decision));
    const [i, moved] = [selected(), model.get("selected") !== shown || isNew];
    let stale = isNew;
    for (let k = boxes[i]?.above; moved && k >= 0; k = boxes[k].above) stale = folded.delete(k) || stale;
    const isFirst = !drawing;
    shown = model.get("selected");
    if (stale) redraw();
    else mark(port.contains(document.activeElement));
    if (moved && i !== undefined) bringIntoView(i);
    details.replaceChildren(...describe(picture, boxes[i], shown));
    if (isNew && decision && !isFirst) canvas.select(decision.leaf);
  };
}

export const view = widget(["selected", "_typed", "_cells"], draw, { fluid: true });
