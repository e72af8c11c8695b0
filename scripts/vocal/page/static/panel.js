// The state at a glance, and the conversation. The console shows these too. Text only ever becomes text nodes.

const FLOOR_DB = 60;
const MOST_LINES = 200;
const UNSEEN = /[\p{Cf}\p{Cc}\p{Zl}\p{Zp}]/gu;

export function el(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), className && { className });
  node.append(...children.filter(Boolean));
  return node;
}

// A command can hide a part of itself behind characters that reorder text or take no room.
export const revealed = (text) =>
  text.replace(UNSEEN, (character) => ("\n\t".includes(character) ? character : `\\u{${character.codePointAt(0).toString(16)}}`));

function marked(markdown) {
  return markdown.trim().split(/(```[^]*?```|`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("```")) return el("code", "", part.slice(3, -3).replace(/^\w*\n/, "").trimEnd());
    return part.startsWith("`") ? el("code", "", part.slice(1, -1)) : el("strong", "", part.slice(2, -2));
  });
}

export class Glance {
  #title = el("p", "glance-title");
  #hint = el("p", "glance-hint");
  #level = Object.assign(el("meter"), { ariaLabel: "Microphone level" });

  constructor(root) {
    this.root = root;
    const orb = Object.assign(el("div", "orb", el("i"), el("i"), el("i"), el("i")), { ariaHidden: "true" });
    root.classList.add("glance");
    root.append(orb, el("div", "", this.#title, this.#hint, this.#level));
  }

  show(state, title, hint = "") {
    this.root.dataset.state = state;
    this.#title.textContent = title;
    this.#hint.textContent = hint;
  }

  // From a peak between 0 and 1. It falls by no more than `fall`, so that the eye can follow.
  level(peak, fall = 1) {
    this.#level.value = Math.max(1 + (20 * Math.log10(peak || 1e-6)) / FLOOR_DB, this.#level.value - fall);
    this.root.style.setProperty("--level", this.#level.value.toFixed(2));
  }
}

export class Conversation {
  #items = new Map();

  constructor(list) {
    this.list = list;
    list.classList.add("conversation");
  }

  // A line with a known id takes the place of the earlier one.
  put({ id, revision, who, name, text, at, spoken, unspoken }) {
    if (!this.#items.has(id)) this.#items.set(id, this.list.appendChild(el("li", `said-by-${who}`)));
    const item = this.#items.get(id);
    if (revision && item.revision === revision) return;
    item.revision = revision;
    const time = at && el("time", "", new Date(1000 * at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" }));
    item.replaceChildren(
      el("p", "speaker", name ?? { you: "You", note: "vocal" }[who], " ", time),
      el("p", "words", ...(who === "agent" ? marked(text) : [text])),
    );
    if (unspoken) item.append(el("p", "unspoken", el("b", "", spoken ? "Not spoken: " : "None of this was spoken."), spoken && unspoken));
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
