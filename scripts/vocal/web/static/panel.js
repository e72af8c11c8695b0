// The state at a glance, and the conversation.

import { el } from "./dom.js";

const FLOOR_DB = 60;
const MOST_LINES = 200;
const UNSEEN = /[\p{Cf}\p{Cc}\p{Zl}\p{Zp}]/gu;
const TAGS = new Set("a blockquote br code em hr li ol p pre s span strong table tbody td th thead tr ul".split(" "));
const SPEAKERS = { you: "You", note: "vocal" };

const part = (tag, className, ...children) => el(tag, { className }, ...children);

// A command can hide a part of itself behind characters that reorder text or take no room.
export const revealed = (text) =>
  text.replace(UNSEEN, (character) => ("\n\t".includes(character) ? character : `\\u{${character.codePointAt(0).toString(16)}}`));

// A node of the tree that web/markdown.py makes. A reply's headings stay out of the page's own outline.
function drawn(node) {
  if (typeof node === "string") return node;
  const [tag, { href, start }, ...children] = node;
  if (!TAGS.has(tag)) return part("p", "heading", ...children.map(drawn));
  const properties = {
    a: /^https?:/i.test(href) && { href, title: href, target: "_blank", rel: "noreferrer" },
    ol: start !== undefined && { start },
    table: { tabIndex: 0 }, // It may scroll sideways.
  }[tag];
  return el(tag, properties || {}, ...children.map(drawn));
}

export const words = ({ text, shown }) => (shown ? part("div", "words marked", ...shown.map(drawn)) : part("p", "words", text));

// From a peak between 0 and 1. It falls by no more than `fall`, so that the eye can follow.
export function showLevel(meter, peak, fall = 1) {
  meter.value = Math.max(1 + (20 * Math.log10(peak || 1e-6)) / FLOOR_DB, meter.value - fall);
}

export class Glance {
  #title = part("p", "glance-title");
  #hint = part("p", "glance-hint");
  #level = el("meter", { ariaLabel: "Microphone level" });

  constructor(root) {
    this.root = root;
    const orb = el("div", { className: "orb", ariaHidden: "true" }, el("i"), el("i"), el("i"), el("i"));
    root.classList.add("glance");
    root.append(orb, el("div", {}, this.#title, this.#hint, this.#level));
  }

  show(state, title, hint = "") {
    this.root.dataset.state = state;
    this.#title.textContent = title;
    this.#hint.textContent = hint;
  }

  level(peak, fall) {
    showLevel(this.#level, peak, fall);
    this.root.style.setProperty("--level", this.#level.value.toFixed(2));
  }
}

export class Conversation {
  #items = new Map();

  constructor(list, wordsOf = words) {
    Object.assign(this, { list, wordsOf });
    list.classList.add("conversation");
  }

  // A line with a known id takes the place of the earlier one.
  put(line) {
    const { id, revision, who, name, at, spoken, unspoken } = line;
    if (!this.#items.has(id)) this.#items.set(id, this.list.appendChild(part("li", `said-by-${who}`)));
    const item = this.#items.get(id);
    if (revision && item.revision === revision) return;
    item.revision = revision;
    const time = at && el("time", {}, new Date(1000 * at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" }));
    item.replaceChildren(part("p", "speaker", name ?? SPEAKERS[who], " ", time), this.wordsOf(line));
    if (unspoken) item.append(part("p", "unspoken", el("b", {}, spoken ? "Not spoken: " : "None of this was spoken."), spoken && unspoken));
    for (const old of [...this.#items.keys()].slice(0, -MOST_LINES)) {
      this.#items.get(old).remove();
      this.#items.delete(old);
    }
  }

  clear() {
    this.#items.clear();
    this.list.replaceChildren();
  }
}
