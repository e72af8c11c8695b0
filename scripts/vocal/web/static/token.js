// The token that every request carries. It comes in the address's fragment, and the browser then keeps it.

const WAIT_MS = 5000;
const isWellFormed = (token) => /^[\w-]+$/.test(token ?? "");

// A browser that blocks storage throws at the first look. The page then works until it is reloaded.
function storage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

export const remembered = storage("localStorage");
export const rememberedInTab = storage("sessionStorage");

export const bearer = (token) => ({ Authorization: `Bearer ${token}` });

// The server's answer to whether `token` is good, or nothing if it can't be reached.
export const ask = (token) => fetch("/paired", { headers: bearer(token), signal: AbortSignal.timeout(WAIT_MS) }).catch(() => {});

export function openSocket(path, token) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}`, ["vocal", token]);
  socket.binaryType = "arraybuffer";
  return socket;
}

// Resolves with this page's token. One from the address replaces the one kept under `name` only once the
// server has taken it, so that an old address can't unpair the tabs that work.
export async function pair(name) {
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  const wanted = given ?? remembered[name];
  let token = isWellFormed(wanted) ? wanted : "none";
  if (given === null) return token;
  const answer = await ask(token);
  if (answer?.status === 200) ({ token } = await answer.json()); // It was good for one use.
  if (answer?.ok) remembered[name] = token;
  // It leaves the address bar, so that it is in no bookmark or shared screen.
  if (answer) history.replaceState(null, "", "/");
  return token;
}
