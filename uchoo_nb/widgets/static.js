// Runs a widget where there is no kernel, on a stand-in for the model that holds a stored state.

function mount({ render }, el, state, kernel) {
  el.state = state;
  render({ el, model: { kernel, get: (trait) => state[trait], on() {} } });
}

/** On a page: every stored state of this kind that is not yet live. */
export function mountOnPage(view, kind) {
  for (const el of document.querySelectorAll(`[data-uchoo="${kind}"]:not(.uchoo-host)`)) {
    mount(view, el, JSON.parse(el.querySelector("script").textContent), "none");
  }
}

/** In JupyterLab: the copy that a notebook saves. A live view of the same widget hides it. */
export function mountCopy(view, output, style, state) {
  const el = html("div", { class: `uchoo-copy uchoo-${state._id}` });
  output.replaceChildren(html("style", {}, style), el);
  mount(view, el, state, "gone");
}
