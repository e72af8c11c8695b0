// The title and the hint for each state. The session names most of them, and the page the rest.

export function describe(state, { name, isMutedByVoice, microphoneIsOpen, problem, onlyWhileHeld }) {
  const toCall = onlyWhileHeld ? "Hold the button to talk." : `To talk, begin with “${name}”.`;
  return {
    connecting: ["Connecting", ""],
    unpaired: ["Not paired", "Open the address that “vocal session page” prints. Each session has its own."],
    ended: ["Session ended", "The microphone is closed. The next session prints a new address."],
    offline: ["Reconnecting", "Check the tunnel, and that the session still runs."],
    keeping: ["Reconnecting", "Check the tunnel. The last minute of what you say is kept, and sent when it is back."],
    away: ["Ready to start", "It will ask for the microphone."],
    stalled: ["Waiting for sound", "The tab that has the microphone is sending nothing."],
    failed: ["No sound device", problem],
    muted: ["Muted", microphoneIsOpen && isMutedByVoice ? "Only “unmute” is listened for." : "The microphone is closed."],
    listening: ["Listening", onlyWhileHeld ? "Your turn. Hold the button or Space." : "Your turn."],
    hearing: ["Hearing you", "Take your time."],
    speaking: ["Speaking", onlyWhileHeld ? "Hold the button to interrupt." : "Talk over it to interrupt."],
    working: [`${name} is working`, toCall],
    resting: ["Standing by", toCall],
  }[state];
}
