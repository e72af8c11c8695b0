// The title and the hint for each phase. The session names most of them, and the page the rest.

export const KEEP_S = 20; // How long the microphone stays open for a session that does not answer.

export function describe(phase, { name, isMutedByVoice, microphoneIsOpen, problem, onlyWhileHeld, needsStart }) {
  const toCall = onlyWhileHeld ? "Hold the button to talk." : `To talk, begin with “${name}”.`;
  const closed = `The microphone is closed.${needsStart ? " Press Start to hear the replies." : ""}`;
  return {
    connecting: ["Connecting", ""],
    unpaired: ["Not paired", "Open the address that “vocal session page” prints. Each session has its own."],
    ended: ["Session ended", "The microphone is closed. The next session prints a new address."],
    offline: ["Reconnecting", "The tunnel may have dropped, or the session may have been killed."],
    keeping: ["Reconnecting", `The tunnel may have dropped, or the session may have been killed. What you say in the next ${KEEP_S} s is kept.`],
    lost: ["No answer", "The microphone is closed. The session may have been killed, or the tunnel may be down. If it is still there, this page goes on by itself."],
    away: ["Ready to start", "It will ask for the microphone."],
    stalled: ["Waiting for sound", "The tab that has the microphone is sending nothing."],
    failed: ["No sound device", problem],
    "no signal": ["No signal", problem],
    muted: ["Muted", microphoneIsOpen && isMutedByVoice ? "Only “unmute” is listened for." : closed],
    listening: ["Listening", onlyWhileHeld ? "Your turn. Hold the button or Space." : "Your turn."],
    hearing: ["Hearing you", "Take your time."],
    speaking: ["Speaking", onlyWhileHeld ? "Hold the button to interrupt." : "Talk over it to interrupt."],
    paused: ["Paused", "Talk now, or let go to hear the rest."],
    working: [`${name} is working`, toCall],
    resting: ["Standing by", toCall],
  }[phase];
}
