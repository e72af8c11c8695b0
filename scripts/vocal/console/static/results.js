// What the page shows was made with certain settings. When those change, an error goes and a result is marked old.

import { attempt, CANCELLED, el, tell } from "./dom.js";
import * as state from "./state.js";

export function forgetErrors(note, read) {
  state.watch(read, () => note.classList.contains("bad") && tell(note));
}

// Work whose result is drawn in `box`, and depends on the preference keys that `keys` gives.
export function job(note, box, keys, onState = () => {}) {
  const mark = el("span", { className: "old-mark", hidden: true }, "Out of date");
  box.prepend(mark);
  const settings = () => state.pick(keys());
  let controller, madeWith;
  const self = {
    isRunning: false,
    isOld: false,
    // It has a result for the present settings, or was run with them and failed or was cancelled.
    wasTried: false,

    // `work` gets the settings and a signal. It draws the result, and resolves with a line about it.
    async run(doing, work) {
      controller?.abort();
      const [own, asked] = [(controller = new AbortController()), settings()];
      self.wasTried = true;
      show();
      await attempt(note, doing, async () => {
        try {
          const line = await work(asked, own.signal);
          madeWith = asked;
          return line;
        } catch (error) {
          if (error.name !== "AbortError") self.outdate();
          throw error;
        }
      });
      if (controller === own) controller = undefined;
      show();
    },

    cancel() {
      controller?.abort(CANCELLED);
      tell(note, "Cancelled.");
    },

    // The result no longer belongs to what the user last asked for, whatever the settings.
    outdate() {
      madeWith &&= {};
      show();
    },

    stop: () => controller?.abort(),
  };

  function show() {
    self.isRunning = Boolean(controller);
    self.isOld = Boolean(madeWith) && !state.same(madeWith, settings());
    mark.hidden = !self.isOld;
    box.classList.toggle("old", self.isOld);
    onState(self);
  }

  state.watch(settings, () => {
    if (controller || note.classList.contains("bad")) tell(note);
    controller?.abort();
    self.wasTried = state.same(madeWith, settings());
    show();
  });
  return self;
}
