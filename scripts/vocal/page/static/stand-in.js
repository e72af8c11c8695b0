// A service worker that answers for the page while no session does. It keeps nothing: it has no cache.

const WAIT_MS = 5000; // Some port forwarders never say that their far end has gone.
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>No session · vocal</title>
<style>
  :root { color-scheme: light dark; font: 100%/1.5 Inter, system-ui, sans-serif; }
  main { max-width: 30rem; margin: 15vh auto 0; padding: 0 1rem; }
  h1 { font-size: 1.35rem; }
</style>
<main>
  <h1>No vocal session answers here</h1>
  <p>If it has ended, type <code>/vocal</code> in your agent or run <code>vocal session start</code>.
  Each session has its own address, which <code>vocal session page</code> prints.</p>
  <p>If it runs on another machine, check that its port is still forwarded. This page goes on by itself once the session answers.</p>
</main>
<script>
  const retry = () => fetch("/", { method: "HEAD", signal: AbortSignal.timeout(${WAIT_MS}) }).then(() => location.reload(), () => setTimeout(retry, 1000));
  setTimeout(retry, 1000);
</script>
</html>`;

addEventListener("install", () => skipWaiting());
addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || new URL(event.request.url).pathname !== "/") return;
  const late = new Promise((_, reject) => setTimeout(reject, WAIT_MS));
  const standIn = () => new Response(PAGE, { headers: { "Content-Type": "text/html" } });
  event.respondWith(Promise.race([fetch(event.request), late]).catch(standIn));
});
