import { amount, button, choose, html, onCommit, percent, set, svg, swatch, widget } from "./kit.js";
import { cards, legend, rule } from "./picture.js";

const BADGE = 52; // room to the right of the last leaves for their masses

/** The largest class shares, as bars. */
function shareBars(classes, shares, name) {
  const largest = shares.toSorted((a, b) => b[1] - a[1]);
  const row = ([k, share]) => [
    html("span", { class: "u-name" }, swatch(classes[k].colour), classes[k].name),
    html(
      "span",
      { class: "u-meter" },
      html("i", { style: `background:${classes[k].colour};transform:scaleX(${share})` }),
    ),
    html("b", { "data-value": name }, percent(share)),
  ];
  const rest = largest.length > 8 && html("span", { class: "u-muted" }, `and ${largest.length - 8} more`);
  return html("div", { class: "u-shares" }, largest.slice(0, 8).flatMap(row), rest);
}

function describe(picture, box, node) {
  if (!box) return [html("p", { class: "u-note" }, `Node ${node} is not drawn. Raise max_leaves to see it.`)];
  const title = `${box.kind === "leaf" ? "Leaf" : "Node"} ${node}`;
  const share = box.kind === "leaf" ? `, ${percent(box.leafShare)} of all` : "";
  const facts = html("span", { class: "u-muted" }, ` weight ${amount(box.weight)}${share}`);
  const conditions = rule(picture, box).map((condition) => html("li", {}, condition));
  return [
    html("div", { class: "u-caption", "data-value": "node" }, title, facts),
    html("ul", { class: "u-rule-text", "data-value": "rule" }, conditions),
    shareBars(picture.classes, box.shares, "share"),
  ];
}

/** A field for each attribute. Python traces what is typed, so without a kernel the fields only show. */
function eventForm(model, { fields, picture }) {
  const send = (name, text) => choose(model, "_typed", { ...model.get("_typed"), [name]: text });
  const inputs = fields.map(({ name, outcomes, hint }) => {
    const look = { disabled: Boolean(model.offline), ...onCommit((text) => send(name, text)) };
    if (!outcomes) return html("input", { ...look, placeholder: hint });
    const options = outcomes.map(([value, text]) => html("option", { value }, text));
    return html("select", look, html("option", { value: "" }, "unknown"), options);
  });
  const labels = fields.map(({ name }, k) => html("label", {}, html("span", { class: "u-muted" }, name), inputs[k]));
  const [form, result] = [html("div", { class: "u-fields" }, labels), html("div", { role: "status" })];
  const clear = !model.offline && button("Clear", () => choose(model, "_typed", null));
  const hint = model.offline ? "Tracing a new event needs a notebook." : "An empty field is unknown. Try {70 +- 3}.";
  const node = html(
    "div",
    { class: "u-stack" },
    html("div", { class: "u-bar" }, html("div", { class: "u-caption" }, "Follow an event"), clear),
    form,
    result,
    html("p", { class: "u-note" }, fields.length ? hint : "This tree asks nothing: every event gets the same answer."),
  );
  let shown = {};
  const show = () => {
    const [typed, { problem, proba }] = [model.get("_typed"), model.get("_trace")];
    form.hidden = Boolean(model.offline && !typed);
    inputs.forEach((input, k) => {
      const text = new Map(Object.entries(typed ?? {})).get(fields[k].name) ?? "";
      if (text === shown[k]) return; // leave alone what is being typed
      if (input.options && ![...input.options].some(({ value }) => value === text)) input.add(new Option(text, text));
      input.value = shown[k] = text;
    });
    const message = problem && html("p", { class: "u-problem" }, problem);
    result.replaceChildren(message || (proba ? shareBars(picture.classes, proba, "proba") : ""));
  };
  return { node, show };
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
  const [details, form] = [html("div", { class: "u-stack", "aria-live": "polite" }), eventForm(model, tables)];
  const select = (i) => choose(model, "selected", boxes[i].node);
  const selected = () => places.get(model.get("selected"));
  let drawing, zoom, marked, traced;

  function zoomBy(factor, x = port.clientWidth / 2, y = port.clientHeight / 2) {
    const before = zoom;
    const [left, top] = [port.scrollLeft + x, port.scrollTop + y];
    zoom = Math.max(Math.min(0.2, fitting()), Math.min(2.5, zoom * factor));
    drawing.scale(zoom, BADGE);
    port.classList.toggle("u-far", zoom < 0.4);
    port.scrollTo((left * zoom) / before - x, (top * zoom) / before - y);
  }
  const fitting = () => Math.min(1.15, (port.offsetWidth - 4) / (drawing.width + BADGE), 476 / drawing.height);

  function bringIntoView(i) {
    const [box, frame] = [drawing.parts.get(i)[0].getBoundingClientRect(), port.getBoundingClientRect()];
    const shift = (low, high, start, end) => (low < start || high > end - 16 ? (low + high - start - end) / 2 : 0);
    port.scrollBy(
      shift(box.left, box.right, frame.left, frame.right),
      shift(box.top, box.bottom, frame.top, frame.bottom),
    );
  }

  function decorate(i, [card, branch], masses) {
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
      const look = { class: "u-fold", transform: `translate(${box.width + 2} ${middle})`, onclick: () => toggle(i) };
      set(card, { "aria-expanded": String(!folded.has(i)) }).append(svg("g", look, svg("circle", { r: 7 }), sign));
    }
    const mass = masses?.[box.node];
    if (masses) for (const part of [card, branch]) part.classList.add(mass ? "u-lit" : "u-unlit");
    if (!mass) return;
    branch.firstChild?.setAttribute("stroke-width", 1 + 5 * mass);
    const ends = box.kind !== "test" || folded.has(i);
    const place = ends ? { x: box.width + (box.kind === "test" ? 12 : 5), y: middle + 4 } : { x: 2, y: -3 };
    card.append(svg("text", { class: "u-mass", "data-value": "mass", ...place }, percent(mass)));
  }

  function redraw() {
    const focused = port.contains(document.activeElement);
    const [left, top] = [port.scrollLeft, port.scrollTop];
    drawing = cards(picture, folded);
    for (const [i, parts] of drawing.parts) decorate(i, parts, model.get("_trace").masses);
    zoom ??= Math.max(0.85, fitting());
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

  function refold(tests) {
    folded.clear();
    for (const i of tests) folded.add(i);
    redraw();
    bringIntoView(drawing.parts.has(selected()) ? selected() : 0);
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
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  const tools = [
    button("−", () => zoomBy(0.8), { "aria-label": "Zoom out" }),
    button("+", () => zoomBy(1.25), { "aria-label": "Zoom in" }),
    button("Fit", () => zoomBy(fitting() / zoom)),
    button("Unfold all", () => refold([])),
    button("Fold", () => refold(tables.folded)),
  ].slice(0, tables.folded.length ? 5 : 4);
  root.append(
    html("div", { class: "u-bar" }, legend(picture), html("div", { class: "u-choices" }, tools)),
    set(port, { onkeydown: navigate }),
    html("p", { class: "u-note" }, tables.note),
    html("div", { class: "u-columns" }, details, form.node),
  );
  panAndZoom(port, zoomBy);

  let shown;
  return () => {
    const { masses } = model.get("_trace");
    const i = selected();
    const moved = model.get("selected") !== shown;
    let stale = !drawing || masses !== traced;
    if (stale && masses) boxes.forEach(({ node }, k) => masses[node] >= 0.2 && folded.delete(k));
    for (let k = boxes[i]?.above; moved && k >= 0; k = boxes[k].above) stale = folded.delete(k) || stale;
    [traced, shown] = [masses, model.get("selected")];
    if (stale) redraw();
    else mark(port.contains(document.activeElement));
    if (moved && i !== undefined) bringIntoView(i);
    details.replaceChildren(...describe(picture, boxes[i], shown));
    form.show();
  };
}

export const view = widget(["selected", "_typed", "_trace"], draw, { fluid: true });
