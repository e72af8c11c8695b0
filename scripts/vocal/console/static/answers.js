// What the page asks the server by itself. An answer is stored with its question, and a drawing names the
// question that it needs now, so it never gets the answer to another.

import { failure } from "./parts.js";
import { state, update } from "./state.js";

const TYPING_MS = 200;

// Gives `{ value, error, isPending }`, and begins to `ask(about, signal)` if need be.
// When `asOf` or the host's setup changes it asks again, and the old answer stands until the new one comes.
// With `isTyped` that goes for `about` too, and it waits for a pause in the typing.
export function answer(name, about, ask, { asOf, isTyped } = {}) {
  const [question, time] = [about, [asOf, state.host.setup, state.renewals]].map((part) => JSON.stringify([part]));
  const earlier = state.answers[name];
  if (earlier?.question === question && (earlier.isPending || earlier.time === time)) return earlier;
  earlier?.controller.abort();
  const { value, error } = earlier && (isTyped || earlier.question === question) ? earlier : {};
  const entry = (state.answers[name] = { question, time, value, error, isPending: true, controller: new AbortController() });
  const { signal } = entry.controller;
  const settle = (outcome) => {
    Object.assign(entry, { value: undefined, error: undefined, isPending: false }, outcome);
    if (!signal.aborted) update();
  };
  const begin = () => signal.aborted || ask(about, signal).then((value) => settle({ value }), (error) => settle({ error }));
  setTimeout(begin, earlier && isTyped ? TYPING_MS : 0);
  return entry;
}

// The footer says once that the console is away, so no answer repeats it.
export const failureOf = ({ error }) => error && error.status !== 0 && failure(error);

export const renew = () => update({ renewals: state.renewals + 1 });
