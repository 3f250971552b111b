// What every widget is made of: elements, numbers as text, axes and handles. Nothing here knows a metric.
import { connect } from "./link.js";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0)); // a string stays text
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const set = (node, attributes) => fill(node, attributes, []);
export const button = (label, onclick, attributes) => html("button", { type: "button", onclick, ...attributes }, label);
/** The listeners that hand over a field's text on Enter or Ctrl+S, or when the reader leaves it. */
export const onCommit = (take) => ({
  onchange: (event) => take(event.target.value),
  onkeydown({ key, ctrlKey, metaKey, isComposing, target }) {
    if (!isComposing && (key === "Enter" || (key === "s" && (ctrlKey || metaKey)))) take(target.value);
  },
});
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
export const swatch = (colour) => html("i", { class: "u-swatch", style: `background:${colour}` });

/** A share as a percentage, with enough digits that only 0 reads as 0 and only 1 as 100, but for rounding. */
export function percent(share) {
  if (share === null) return "–";
  const margin = 100 * Math.min(share, 1 - share);
  const digits = margin > 1e-8 && margin < 0.05 ? Math.min(6, Math.ceil(-Math.log10(2 * margin))) : 1;
  return `${(100 * share).toFixed(digits)}%`;
}

const LARGE = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
export const amount = (weight) => (weight < 1 ? SMALL : LARGE).format(weight);
export const plain = (value) => String(Number(value.toPrecision(12)));
export const wholePercent = (share) => `${plain(100 * share)}%`;

/** The position of the stop that is nearest to `value`. */
export function nearest(stops, value) {
  let best = 0;
  stops.forEach((stop, i) => {
    if (Math.abs(stop - value) < Math.abs(stops[best] - value)) best = i;
  });
  return best;
}

export const choose = (model, trait, value) => model.set(trait, value);

/** A figure with its name, and a bar for its share. `show` updates both. */
export function tile(name, label, { colour = "currentColor", hint } = {}) {
  const title = html("span", { class: "u-muted" }, label);
  const value = html("b", { "data-value": name });
  const bar = html("i", { style: `background:${colour}` });
  const node = html(
    "div",
    { class: "u-tile" },
    title,
    value,
    html("span", { class: "u-meter" }, bar),
    html("small", {}, hint),
  );
  const show = (share, text = percent(share)) => {
    value.textContent = text;
    bar.style.transform = `scaleX(${share ?? 0})`;
  };
  return { node, title, show };
}

/** An axis from `low` to `high`. A `root` axis gives small values more room. */
function axis({ low = 0, high = 1, root = false }, start, end) {
  const power = root ? 2 : 1;
  const place = (value) => start + (end - start) * ((value - low) / (high - low)) ** (1 / power);
  place.invert = (pixel) => low + (high - low) * Math.max(0, (pixel - start) / (end - start)) ** power;
  return Object.assign(place, { start, end });
}

/** Axes that fill the width of `host`. Ticks that would collide are left out. */
export function plot(host, { height, x: across, y: up, left = 40, right = 12, top = 10 }) {
  const width = host.clientWidth;
  const bottom = height - (across.label ? 36 : 20);
  const x = axis(across, left, width - right);
  const y = axis(up, bottom, top);
  const node = svg("svg", { class: "u-plot", width, height });
  let taken = -Infinity;
  for (const tick of across.ticks) {
    const text = (across.format ?? plain)(tick);
    const half = 3.9 * text.length;
    const middle = Math.max(half, Math.min(width - half, x(tick)));
    if (middle - half < taken + 8) continue;
    taken = middle + half;
    node.append(svg("path", { class: "u-axis", d: `M${x(tick)} ${bottom}v4` }));
    node.append(svg("text", { x: middle, y: bottom + 16, "text-anchor": "middle" }, text));
  }
  for (const tick of up.ticks ?? []) {
    node.append(svg("path", { class: "u-grid", d: `M${x.start} ${y(tick)}H${x.end}` }));
    node.append(svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, wholePercent(tick)));
  }
  node.append(svg("path", { class: "u-axis", d: `M${x.start} ${bottom}H${x.end}` }));
  node.append(svg("text", { x: (x.start + x.end) / 2, y: height - 3, "text-anchor": "middle" }, across.label));
  host.append(node);

  const add = (tag, attributes, ...children) => node.appendChild(svg(tag, attributes, ...children));
  const line = (xs, ys) =>
    xs
      .map((value, i) => [value, ys[i]])
      .filter((point) => !point.includes(null))
      .map(([a, b], i) => `${i ? "L" : "M"}${x(a).toFixed(1)} ${y(b).toFixed(1)}`)
      .join("");
  const dot = (colour) => {
    const mark = add("circle", { class: "u-dot", r: 5, style: `fill:${colour}` });
    return (a, b) => set(mark, a === null || b === null ? { r: 0 } : { r: 5, cx: x(a), cy: y(b) });
  };
  return { node, x, y, add, line, dot };
}

export const SHARE = { ticks: [0, 0.5, 1], format: wholePercent };

/**
 * Makes a whole plot a slider over `stops`, for pointer and keyboard, with a handle above it.
 * Returns the function that moves the handle to a stop.
 */
export function slider({ node, x, y, add }, { name, label, stops, pick }) {
  const pill = svg("rect", { y: 1, height: 22, rx: 11 });
  const text = svg("text", { y: 16.5, "text-anchor": "middle", "data-value": name });
  const arrows = svg("path");
  const rule = add("path", { class: "u-rule" });
  const handle = add("g", { class: "u-handle" }, pill, arrows, text);
  const width = Number(node.getAttribute("width"));
  let [current, touched] = [0, null];

  const follow = (event) => pick(nearest(stops, x.invert(event.clientX - node.getBoundingClientRect().left)));
  const leap = Math.ceil(stops.length / 10);
  const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: leap, PageDown: -leap };
  set(node, {
    role: "slider",
    tabindex: 0,
    "aria-label": label,
    "aria-valuemin": stops[0],
    "aria-valuemax": stops.at(-1),
    onpointerdown(event) {
      if (event.button) return;
      node.setPointerCapture(event.pointerId);
      touched = event.pointerType === "mouse" ? null : event; // a finger may only mean to scroll the page
      if (!touched) follow(event);
    },
    onpointermove(event) {
      if (!node.hasPointerCapture(event.pointerId)) return;
      const [dx, dy] = touched ? [event.clientX - touched.clientX, event.clientY - touched.clientY] : [];
      if (Math.abs(dx) > Math.max(8, Math.abs(dy))) touched = null;
      if (!touched) follow(event);
    },
    onpointerup: (event) => touched && follow(event), // a tap: scrolling would have cancelled the pointer
    onkeydown(event) {
      const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
      if (!step || hasModifier(event)) return;
      event.preventDefault();
      pick(Math.max(0, Math.min(stops.length - 1, current + step)));
    },
  });
  return (stop, caption) => {
    current = stop;
    const at = x(stops[stop]);
    const half = 21 + 3.8 * caption.length;
    const middle = Math.max(half + 2, Math.min(width - half - 2, at));
    text.textContent = caption;
    set(handle, { transform: `translate(${middle})` });
    set(pill, { x: -half, width: 2 * half });
    set(arrows, { d: `M${12 - half} 8l-4 4 4 4M${half - 12} 8l4 4-4 4` });
    set(rule, { d: `M${at} 20V${y.start}` });
    set(node, { "aria-valuenow": stops[stop], "aria-valuetext": caption });
  };
}

const STATUS = {
  gone: "The kernel is gone, so nothing that you do here reaches Python. Run this cell again.",
  pending: "Waiting for the kernel. Python does not have your last change yet.",
  unsaved: "Since the page was reloaded, saving keeps an older state of this widget. Show it again in a cell.",
};

/** Keys typed in a widget are the widget's, except the notebook's ways to save, to run and to leave. */
function keepKeys(event) {
  const forNotebook = hasModifier(event) || event.key === "Escape" || (event.key === "Enter" && event.shiftKey);
  if (!forNotebook) event.stopPropagation();
}

/** Whether the notebook's copy of a widget has fallen behind. JupyterLab stops updating it after a reload. */
function copyIsBehind(model, traits) {
  const copy = document.querySelector(`.uchoo-copy.uchoo-${model.get("_id")}`)?.state;
  return Boolean(copy) && traits.some((trait) => JSON.stringify(copy[trait]) !== JSON.stringify(model.get(trait)));
}

/**
 * An anywidget. `draw(root, model, kept)` builds the picture from the model's tables and returns the function that
 * updates it when one of `traits` changes. It is built anew when the tables or the width change, or the kernel goes;
 * `kept` outlives that.
 */
export function widget(traits, draw, { fluid = false } = {}) {
  const render = ({ model, el }) => {
    const [root, status] = [html("div", { class: "uchoo" }), html("p", { class: "u-status", role: "status" })];
    const link = connect(model, { changed: update, lost: rebuild });
    const kept = {};
    let [width, tables, show, timer] = [0];

    function report(behind) {
      const state = link.kernel === "gone" ? "gone" : link.pending() ? "pending" : behind ? "unsaved" : "";
      if (state !== status.dataset.state) status.textContent = STATUS[(status.dataset.state = state)] ?? "";
      root.classList.toggle("u-pending", link.pending());
      clearTimeout(timer);
      if (link.kernel === "live" && behind !== false)
        timer = setTimeout(() => report(copyIsBehind(link, traits)), 2000);
    }
    function update() {
      if (model.get("_tables") !== tables) return rebuild();
      show?.();
      report();
    }
    function rebuild() {
      [width, tables, show] = [root.clientWidth, model.get("_tables")];
      if (!width) return; // hidden for now
      root.replaceChildren(status);
      show = draw(root, link, kept);
      update();
    }

    el.classList.add("uchoo-host");
    el.append(root);
    if (!model.kernel) {
      const copy = `.uchoo-${model.get("_id")}`;
      el.append(html("style", {}, `${copy}, .jp-OutputArea-child:has(${copy}) { display: none !important }`));
    }
    set(root, { onkeydown: keepKeys });
    const ended = new AbortController();
    const options = { capture: true, signal: ended.signal };
    root.addEventListener("pointerdown", link.beginGesture, options);
    root.addEventListener("keydown", (event) => event.repeat && link.beginGesture(), options);
    for (const end of link.kernel === "live" ? ["pointerup", "pointercancel", "keyup"] : []) {
      window.addEventListener(end, link.endGesture, options);
    }
    for (const trait of ["_tables", ...traits]) model.on(`change:${trait}`, update);
    const resized = () => root.clientWidth && root.clientWidth !== width && !(fluid && width) && rebuild();
    const observer = new ResizeObserver(() => requestAnimationFrame(resized));
    observer.observe(root);
    rebuild();
    return () => {
      observer.disconnect(); // anywidget itself takes a view's listeners off the model
      ended.abort();
    };
  };
  return { render };
}
