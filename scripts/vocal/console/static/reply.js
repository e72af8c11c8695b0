// How a Markdown reply will be spoken, and the pronunciations that change it.

import { post } from "./api.js";
import { $, attempt, debounced, el, latest, smallButton, tell } from "./dom.js";
import * as player from "./player.js";
import { forgetErrors } from "./results.js";
import * as state from "./state.js";

const nextPreview = latest();

function preview() {
  attempt($("markdown-note"), "", async () => {
    const settings = { pronunciations: state.value("pronunciations") };
    const { text } = await post("speakable", { text: $("markdown").value, settings }, nextPreview()).catch((error) => {
      if (error.name !== "AbortError") $("spoken").textContent = "";
      throw error;
    });
    $("spoken").textContent = text.trim() || "There is nothing to say in that.";
  });
}

function play() {
  const signal = player.stop();
  signal.addEventListener("abort", () => tell($("markdown-note")));
  attempt($("markdown-note"), "Speaking…", async () => {
    const sample = await player.synthesize($("markdown").value, {}, $("markdown-note"), signal);
    await player.play(sample, signal).finally(() => URL.revokeObjectURL(sample.audio.src));
    signal.throwIfAborted();
  });
}

function pronounce(written, said) {
  const others = Object.entries(state.value("pronunciations")).filter(([other]) => other !== written);
  state.set({ pronunciations: Object.fromEntries(said === undefined ? others : [...others, [written, said]]) });
  $("written").focus();
}

function drawPronunciations() {
  const rows = Object.entries(state.value("pronunciations")).map(([written, said]) => {
    const about = el("div", { className: "about" }, el("code", {}, written), el("span", {}, said));
    return el("li", {}, about, smallButton("Remove", `Remove ${written}`, () => pronounce(written)));
  });
  const none = el("li", { className: "hint" }, "None of your own yet. Common developer terms are built in.");
  $("pronunciations").replaceChildren(...(rows.length ? rows : [none]));
  preview();
}

export function start() {
  state.watch(() => state.value("pronunciations"), drawPronunciations);
  state.watch(() => state.returns, preview);
  forgetErrors($("markdown-note"), () => state.pick([...state.behind("tts"), "useMacSpeaker", "outputDevice"]));
  $("markdown").oninput = debounced(preview);
  $("play-markdown").onclick = play;
  $("pronounce").onsubmit = (event) => {
    event.preventDefault();
    pronounce($("written").value.trim(), $("said").value.trim());
    event.target.reset();
  };
}
