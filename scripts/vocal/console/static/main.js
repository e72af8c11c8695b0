import { get } from "./api.js";
import { $, el, fail, smallButton } from "./dom.js";
import * as hearing from "./hearing.js";
import * as learnt from "./learnt.js";
import * as pace from "./pace.js";
import * as remarks from "./remarks.js";
import * as reply from "./reply.js";
import * as save from "./save.js";
import * as session from "./session.js";
import * as state from "./state.js";
import * as status from "./status.js";
import * as sync from "./sync.js";
import * as turn from "./turn.js";
import * as voice from "./voice.js";

function markSection() {
  const links = [...document.querySelectorAll("nav a")];
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
  const reached = links.filter((link) => $(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 3);
  const current = (atEnd ? links : reached).at(-1) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}

addEventListener("scroll", markSection, { passive: true });
markSection();

try {
  state.adopt(await get("preferences"));
} catch (error) {
  if (error.status === 401) $("unpaired").hidden = false;
  else fail($("page-note"), error, el("div", {}, smallButton("Try again", null, () => location.reload())));
  for (const part of document.querySelectorAll("section, nav, footer, .aside")) part.hidden = true;
}
if (state.saved) {
  for (const section of [status, voice, reply, hearing, learnt, pace, session, turn, save, remarks, sync]) section.start();
  state.refresh();
}
