// The server names a setting by its key, as programs want. The page names it as its control does.

let labels = {};

export function learn(controls) {
  labels = Object.fromEntries(Object.entries(controls).map(([key, { label }]) => [key, label]));
}

export const named = (key) => `“${labels[key]}”`;

// A key of one word, such as "pace", is plain already. One in a command stays as it must be typed.
export const plain = (text) =>
  text.replace(/`[^`]*`|\b([a-z]+[A-Z]\w*)(?: in the console)?/g, (whole, key) => (labels[key] ? named(key) : whole));

const UNITS = { day: 86400, hour: 3600, minute: 60, second: 1 };

export function duration(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(seconds / size);
}
