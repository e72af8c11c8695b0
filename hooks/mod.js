// Vocal mode inside Claude Code. It passes on what the window does, and does what the session says.
// The messages are listed in scripts/vocal/host/window.py, which makes every choice.

/** @typedef {import('claude-code').EngineInterface} Engine */
/** @typedef {Awaited<ReturnType<Engine['process']['open']>>['token']} Child */

const ON = "Vocal mode is on already, with messages. Run no vocal command to start it.";
const OFF = "Vocal mode has ended. The user no longer hears your replies.";
const GOES_ON = ["tool_use", "pause_turn", "compaction"];
const DIALOG_MS = 300;
const STARTS_SESSION = /vocal"? session start\b/;

/** @type {Child | undefined} */
let bridge;
/** @type {string | undefined} */
let turnId;
let isInteractive = false;
let isOn = false;
let isWaiting = false;
let permissionsAsked = 0;
/** @type {{command: string, task_id: string}[]} */
const leftRunning = [];
/** @type {Set<Promise<unknown>>} */
const runningTools = new Set();

/**
 * @param {Engine} $
 * @param {object} message
 */
function tell($, message) {
  if (bridge) $.process.send({ token: bridge, text: `${JSON.stringify(message)}\n` }).catch(() => {});
}

/**
 * Vocal's own notes are never passed off as the user's words.
 * @param {Engine} $
 * @param {string} text
 */
async function note($, text) {
  await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
}

/**
 * After Esc, the host takes no prompt from a plugin until its user has sent one. The words then go into the box.
 * @param {Engine} $
 * @param {string} text
 * @param {boolean} wait
 */
async function submit($, text, wait) {
  const ok = await $.prompt.submit({ text, asUser: true, wait }).then(
    (result) => result.drop === undefined,
    () => false,
  );
  if (!ok) await $.prompt.fill({ text: `${text} `, mode: "append" }).catch(() => {});
  tell($, { event: "submitted", ok });
}

/**
 * An abort moves a command to the background, where it would run to its end.
 * @param {Engine} $
 */
async function kill($) {
  for (const { command, task_id } of leftRunning.splice(0)) {
    const ok = await $.tool.call({ tool: "TaskStop", task_id }).then(
      (stopped) => !stopped.isError && stopped.deny === undefined,
      () => false,
    );
    if (ok) await note($, `The user said stop, so this command was killed: ${command}`);
    tell($, { event: "killed", command, ok });
  }
  tell($, { event: "halted" });
}

/**
 * The host takes only a prompt of its user's for the place to go back to, and vocal's notes look the same.
 * @param {Engine} $
 */
async function rewind($) {
  const id = await $.session.id();
  const rows = await $.session.messages({ id });
  if ("deny" in rows) return false;
  for (let at = rows.length - 1; at > 0; at--) {
    if (rows[at]?.role !== "user" || rows[at]?.toolResults?.length) continue;
    const loaded = await $.session.load({ id, messages: rows.slice(0, at) }).catch(() => undefined);
    if (loaded) return loaded.skip === undefined;
  }
  return false;
}

/** @param {Engine} $ */
async function listCommands($) {
  const listed = Object.fromEntries((await $.command.list()).map(({ name, source }) => [name, source]));
  tell($, { event: "commands", listed });
}

/**
 * @param {Engine} $
 * @param {any} order
 */
async function obey($, order) {
  if (order.event === "status") $.ui.status(order.text);
  if (order.event === "log") $.ui.log(order.text);
  if (order.event === "abort" && turnId) {
    leftRunning.length = 0;
    await $.turn.abort({ turnId }).catch(() => {});
    await Promise.race([Promise.allSettled(runningTools), $.clock.sleep(2000)]);
    if (order.kills) await kill($);
  }
  if (order.event === "submit") {
    if (order.note) await note($, order.note);
    // It resolves only as it enters the conversation, and a "stop" must not wait for that.
    void submit($, order.text, order.waits);
  }
  if (order.event === "run") {
    // The host's own /rewind opens a list that needs keys.
    const { command, args } = order;
    (command === "rewind" ? rewind($) : $.command.run({ command, args }).then(() => true)).then(
      (ok) => tell($, { event: "ran", ok }),
      () => tell($, { event: "ran", ok: false }),
    );
  }
}

/**
 * @param {Engine} $
 * @param {Child} token
 * @param {(isReady: boolean) => void} settle
 */
async function follow($, token, settle) {
  let unread = "";
  let complaints = "";
  try {
    for (let piece = await $.process.read({ token }); !("exit" in piece); piece = await $.process.read({ token })) {
      if (!("text" in piece)) continue;
      if (piece.stream !== "stdout") {
        // A first start installs packages and downloads models, which takes minutes.
        complaints = (complaints + piece.text).slice(-2000);
        if (!isOn) $.ui.status(`starting: ${complaints.trim().split("\n").pop()}`);
        continue;
      }
      const lines = (unread + piece.text).split("\n");
      unread = lines.pop() ?? "";
      for (const order of lines.filter(Boolean).map((line) => JSON.parse(line))) {
        if (order.event === "ready") {
          isOn = true;
          if (turnId) tell($, { event: "turn" });
          listCommands($).catch(() => {});
          settle(true);
        }
        await obey($, order);
      }
    }
  } finally {
    const wasOn = isOn;
    bridge = undefined;
    isOn = false;
    settle(false);
    $.process.close({ token }).catch(() => {});
    $.ui.status(undefined);
    if (wasOn) await note($, OFF);
    else if (/^error/im.test(complaints)) $.ui.log(complaints.slice(complaints.search(/^error/im)).trim());
  }
}

/**
 * Whatever goes wrong here, the skill's own steps take over and show the cause.
 * @param {Engine} $
 * @param {string | null} typed What followed /vocal. With null, only an open session is joined.
 * @returns {Promise<boolean>}
 */
async function connect($, typed) {
  if (bridge || !isInteractive) return isOn;
  try {
    $.ui.status("starting: the first time takes a few minutes");
    const argv = [`${$.plugin.root}/bin/vocal`, "session", "bridge"];
    const { token } = await $.process.open({ argv, env: await $.process.hookEnv() });
    bridge = token;
    tell($, { typed });
    // A handler has ten seconds. The wait for a child's output is not counted, as a sleep would be.
    await new Promise((settle) => void follow($, token, settle).catch(() => {}));
  } catch (error) {
    bridge = undefined;
    $.ui.status(undefined);
    $.ui.log(`vocal's messages could not start: ${error}`);
  }
  return isOn;
}

/** @param {import('claude-code').On} on */
export function register(on) {
  on("session.start", (_$, e, next) => {
    isInteractive = e.isInteractive;
    return next(e);
  });

  on("command.run", async ($, e, next) => {
    if (["vocal", "vocal:vocal"].includes(e.command) && e.origin.kind !== "plugin") await connect($, e.args);
    return next(e);
  });

  on("skill.prompt", async (_$, e, next) => {
    const result = await next(e);
    return isOn && ["vocal", "vocal:vocal"].includes(e.skill) ? { text: `${result.text}\n${ON}` } : result;
  });

  on("turn.start", ($, e, next) => {
    if (e.agentId === undefined) {
      turnId = e.turnId;
      tell($, { event: "turn" });
    }
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (!isOn || e.agentId !== undefined) return yield* next(e);
    const stream = next(e);
    for await (const chunk of stream) {
      if (chunk.kind === "text") tell($, { event: "text", text: chunk.text });
      if (chunk.kind === "tool") tell($, { event: "step", is_final: false });
      if (chunk.kind === "stop") tell($, { event: "step", is_final: !GOES_ON.includes(chunk.stopReason ?? "") });
      yield chunk;
    }
    return await stream.result;
  });

  on("turn.complete", ($, e, next) => {
    if (e.agentId === undefined && e.turnId === turnId) {
      turnId = undefined;
      tell($, { event: "complete", reason: e.reason });
      if (isOn) listCommands($).catch(() => {});
    }
    return next(e);
  });

  on("classic.PermissionRequest", async (_$, e, next) => {
    permissionsAsked++;
    return next(e).finally(() => permissionsAsked--);
  });

  // A dialog that does not come as a permission can't be answered by voice. One that the user opened is no news.
  on("session.state", ($, e, next) => {
    isWaiting = e.status === "waiting" && (turnId !== undefined || e.waitingFor !== "dialog open");
    if (isOn && !isWaiting) tell($, { event: "dialog", is_open: false });
    if (isOn && isWaiting) {
      $.clock.after(DIALOG_MS, () => {
        if (isWaiting && !permissionsAsked) tell($, { event: "dialog" });
      });
    }
    return next(e);
  });

  on("tool.call", { tool: "Bash" }, async ($, e, next) => {
    const running = (async () => {
      const called = await next(e);
      const moved = called.isError ? undefined : called.result;
      if (isOn && moved?.backgroundedByTurnAbort && moved.backgroundTaskId) {
        leftRunning.push({ command: e.command, task_id: moved.backgroundTaskId });
      }
      return called;
    })();
    runningTools.add(running);
    const called = await running.finally(() => runningTools.delete(running));
    const hasStarted = !isOn && STARTS_SESSION.test(e.command) && called.deny === undefined && !called.isError;
    if (hasStarted && (await connect($, null))) return { ...called, context: [...(called.context ?? []), ON] };
    return called;
  });
}
