// The list of sections, and the section that the address names.

import { state } from "./state.js";
import { $ } from "./view.js";

const links = [...document.querySelectorAll("nav a")];
const sectionOf = (link) => $(link.hash.slice(1));
// The sections above it grow as the first answers come in, so it is held in view until the user takes over.
let held = links.find((link) => link.hash === location.hash);

function mark() {
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
  const reached = links.filter((link) => sectionOf(link).getBoundingClientRect().top < innerHeight / 3);
  // The last sections may be too short to reach the top, and then the address says which is meant.
  const named = links.find((link) => link.hash === location.hash && sectionOf(link).getBoundingClientRect().top >= 0);
  const current = (atEnd ? (named ?? links.at(-1)) : reached.at(-1)) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}

export function start() {
  if (held) history.scrollRestoration = "manual";
  for (const kind of ["wheel", "pointerdown", "keydown", "hashchange"]) addEventListener(kind, () => (held = undefined), { passive: true });
  addEventListener("scroll", mark, { passive: true });
  mark();
}

export function drawSection() {
  if (!held) return;
  sectionOf(held).scrollIntoView();
  if (!Object.values(state.answers).some(({ isPending }) => isPending)) held = undefined;
}
