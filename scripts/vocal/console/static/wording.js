// The server names a setting by its key, as programs want. The page names it as its control does.

import { state } from "./state.js";

const PROVIDERS = { local: "Local", kokoro: "Kokoro", elevenlabs: "ElevenLabs", mlx: "Qwen3-TTS on MLX", openai: "OpenAI-compatible" };
const UNITS = { day: 86400, hour: 3600, minute: 60, second: 1 };

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const seconds = (value) => `${value.toFixed(1)}\u00a0s`;
export const megabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;
export const providerName = (name) => PROVIDERS[name] ?? name;
export const named = (key) => `“${state.host.controls[key].label}”`;

// A key of one word, such as "pace", is plain already. One in a command stays as it must be typed.
export const plain = (text) =>
  text.replace(/`[^`]*`|\b([a-z]+[A-Z]\w*)(?: in the console)?/g, (whole, key) => (state.host?.controls[key] ? named(key) : whole));

export function duration(lengthS) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => lengthS % size === 0) ?? ["second", 1];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(lengthS / size);
}
