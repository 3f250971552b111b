// Runs a widget where there is no kernel, on a stand-in for the model that holds the state stored in the page.

export function mount(name, { render }) {
  for (const el of document.querySelectorAll(`[data-uchoo="${name}"]:not(.uchoo-host)`)) {
    const state = JSON.parse(el.querySelector("script").textContent);
    const events = new EventTarget();
    const model = {
      offline: true,
      get: (trait) => state[trait],
      set(trait, value) {
        if (state[trait] === value) return;
        state[trait] = value;
        events.dispatchEvent(new Event(`change:${trait}`));
      },
      on: (event, listener) => events.addEventListener(event, listener),
      save_changes() {},
    };
    render({ model, el });
  }
}
