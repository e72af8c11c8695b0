// How a Markdown reply will be spoken, and the pronunciations that change it.

import { answer, failureOf } from "./answers.js";
import { post } from "./api.js";
import { note, smallButton } from "./parts.js";
import * as player from "./player.js";
import { pick, set, value } from "./settings.js";
import { state, update } from "./state.js";
import { $, draw, h, put } from "./view.js";

const playing = player.job("reply", () => state.markdown);

function play() {
  playing.run("Speaking…", async (run) => {
    player.claim(run);
    const sample = await player.synthesize(state.markdown, {}, run);
    await player.play(sample, run.signal).finally(() => URL.revokeObjectURL(sample.audio.src));
  });
}

function pronounce(written, said) {
  const others = Object.entries(value("pronunciations")).filter(([other]) => other !== written);
  $("written").focus();
  set({ pronunciations: Object.fromEntries(said === undefined ? others : [...others, [written, said]]) });
}

function row([written, said]) {
  const about = h("div", { class: "about" }, h("code", {}, written), h("span", {}, said));
  return h("li", { key: written }, about, smallButton("Remove", `Remove ${written}`, () => pronounce(written)));
}

export function start() {
  state.markdown = $("markdown").value;
  $("markdown").oninput = ({ target }) => update({ markdown: target.value });
  $("play-markdown").onclick = play;
  $("pronounce").onsubmit = (event) => {
    event.preventDefault();
    pronounce($("written").value.trim(), $("said").value.trim());
    event.target.reset();
  };
}

export function drawSection() {
  const about = { text: state.markdown, settings: pick(["pronunciations"]) };
  const spoken = answer("spoken", about, (body, signal) => post("speakable", body, signal), { isTyped: true });
  draw($("spoken"), spoken.value && (spoken.value.text.trim() || "There is nothing to say in that."));
  put($("markdown-note"), note(failureOf(spoken) || playing.dropIfChanged().note));
  const rows = Object.entries(value("pronunciations")).map(row);
  draw($("pronunciations"), rows.length ? rows : h("li", { class: "hint" }, "None of your own yet. Common developer terms are built in."));
}
