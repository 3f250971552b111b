// The one place that knows whether Python is there, and whether it has heard what the reader chose.

/**
 * Stands between a view and Jupyter's model. A choice shows at once, and is `pending` until Python sends its receipt.
 * Choices go out as messages, which keep their place in the kernel's queue; an update of a trait may be held back.
 * Only while a gesture lasts do we wait for each receipt, so that a drag cannot flood the kernel.
 *
 * `kernel` is "live", "gone", or "none" on a page that never had one. `changed` and `lost` tell the view.
 */
export function connect(model, { changed, lost }) {
  const ahead = new Map();
  let [unsent, awaited, passing] = [null, null, false];

  function lose() {
    if (link.kernel !== "live") return;
    link.kernel = "gone";
    lost();
  }

  function send() {
    if (link.kernel !== "live") return;
    awaited = Math.random().toString(36).slice(2);
    try {
      model.send({ chosen: unsent ?? {}, receipt: awaited, passing });
      unsent = null;
    } catch {
      lose(); // Jupyter does not announce a kernel that was shut down
    }
  }

  const link = {
    kernel: model.kernel ?? "live",
    pending: () => link.kernel !== "none" && ahead.size > 0,
    get: (trait) => (ahead.has(trait) ? ahead.get(trait) : model.get(trait)),
    set(trait, value) {
      if (link.get(trait) === value) return;
      ahead.set(trait, value);
      unsent = { ...unsent, [trait]: value };
      if (!(passing && awaited)) send();
      passing &&= "moved";
      changed();
    },
    beginGesture: () => (passing ||= true),
    endGesture() {
      const moved = passing === "moved";
      passing = false;
      if (moved) send();
    },
  };

  model.on("change:_receipt", () => {
    if (model.get("_receipt") !== awaited) return; // it is for an earlier message, or for another view
    awaited = null;
    if (unsent) send();
    else ahead.clear();
    changed();
  });
  model.on("comm_live_update", lose);
  model.widget_manager?.get_model(model.get("_id")).then((whole) => whole.comm_live === false && lose());
  return link;
}
