import * as downloads from "./downloads.js";
import * as hearing from "./hearing.js";
import * as learnt from "./learnt.js";
import * as navigation from "./navigation.js";
import * as pace from "./pace.js";
import { failure, note } from "./parts.js";
import * as remarks from "./remarks.js";
import * as reply from "./reply.js";
import * as save from "./save.js";
import * as session from "./session.js";
import { fillControls } from "./settings.js";
import { drawWith, state } from "./state.js";
import * as status from "./status.js";
import * as sync from "./sync.js";
import * as turn from "./turn.js";
import { $, put } from "./view.js";
import * as voice from "./voice.js";

// `start` sets up a section once the host is known, and `drawSection` draws it from the state.
// The remarks follow the sections that make controls, and the navigation measures what they have all drawn.
const SECTIONS = [status, voice, reply, hearing, learnt, pace, session, turn, save, downloads, remarks, navigation];
let hasStarted = false;

function drawPage() {
  const isUnpaired = !state.host && state.lost.status === 401;
  $("unpaired").hidden = !isUnpaired;
  put($("page-note"), note(!state.host && !isUnpaired && failure(state.lost)));
  for (const part of document.querySelectorAll("section, nav, footer, .aside")) part.hidden = !state.host;
  if (!state.host) return;
  if (!hasStarted) for (const section of SECTIONS) section.start?.();
  hasStarted = true;
  for (const section of SECTIONS) section.drawSection();
  fillControls();
}

await sync.look();
drawWith(drawPage);
if (state.lost?.status !== 401) sync.start();
