// Work that the user asks for. Its result and its error are stored with the inputs that they came from, so an
// error goes when its cause does, and a result is known to be out of date.

import { busy, failure } from "./parts.js";
import { same, state, update } from "./state.js";

// The user ended the work, which has therefore not failed.
export class Cancelled extends Error {}

export class Job {
  // `inputs` gives `{ settings }`, and anything else that the result depends on. Work is dropped when its
  // settings change, unless it `goesOn`.
  constructor(name, inputs, { goesOn = false } = {}) {
    Object.assign(this, { name, inputs, goesOn });
  }

  get #now() {
    return (state.jobs[this.name] ??= {});
  }

  get isRunning() {
    return Boolean(this.#now.run);
  }

  get result() {
    return this.#now.result?.value;
  }

  // Those of the latest run, whatever became of it.
  get lastInputs() {
    return this.#now.lastInputs;
  }

  get isOld() {
    return Boolean(this.#now.result) && !same(this.#now.result.inputs, this.inputs());
  }

  // It has a result for the present inputs, or was run with them and failed or was cancelled.
  get wasTried() {
    const { run, outcome, result } = this.#now;
    return [run, outcome, result].some((one) => one && same(one.inputs, this.inputs()));
  }

  get note() {
    const { run, outcome } = this.#now;
    if (run || outcome?.note.kind !== "bad") return (run ?? outcome)?.note;
    const stillHolds = outcome.isOffline ? state.lost && outcome.renewals === state.renewals : outcome.setup === state.host.setup;
    return stillHolds && same(outcome.inputs, this.inputs()) ? outcome.note : undefined;
  }

  // `work` gets the run. It may `say` a note and `keep` a result, and resolves with a line about that.
  async run(doing, work) {
    const [now, controller, inputs] = [this.#now, new AbortController(), this.inputs()];
    const change = (what, patch) => now.run === run && update(void Object.assign(what, patch));
    const run = {
      inputs,
      settings: inputs.settings,
      note: busy(doing),
      signal: controller.signal,
      end: (reason) => controller.abort(reason),
      say: (note) => change(run, { note }),
      keep: (value) => change(now, { result: { inputs, value } }),
    };
    this.drop();
    Object.assign(now, { run, outcome: undefined, lastInputs: inputs });
    update();
    try {
      const message = await work(run);
      change(now, { run: undefined, outcome: { inputs, note: { message } } });
    } catch (thrown) {
      const error = controller.signal.aborted ? controller.signal.reason : thrown;
      if (error instanceof Cancelled) change(now, { run: undefined, outcome: { inputs, note: { message: error.message } } });
      else if (now.run === run) this.fail(error);
    }
  }

  cancel(message = "Cancelled.") {
    this.#now.run?.end(new Cancelled(message));
  }

  // As if it had never been asked for.
  drop() {
    const { run } = this.#now;
    this.#now.run = undefined;
    run?.end(new Cancelled());
  }

  fail(error, { outdates = true } = {}) {
    this.drop();
    if (outdates) this.outdate();
    const [{ host, renewals }, isOffline] = [state, error.status === 0];
    this.#now.outcome = { inputs: this.inputs(), note: failure(error), setup: host.setup, renewals, isOffline };
    update();
  }

  // The result no longer belongs to what the user last asked for, whatever the settings.
  outdate() {
    if (this.#now.result) this.#now.result.inputs = undefined;
  }

  // Call it in each drawing. A question about a download never outlasts the settings that it was asked for.
  dropIfChanged() {
    const { run } = this.#now;
    if (run && (!this.goesOn || run.note.buttons) && !same(run.settings, this.inputs().settings)) this.drop();
    return this;
  }
}
