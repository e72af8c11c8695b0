"""Codex, Gemini CLI and OpenCode against a scripted model, in a network namespace that has only loopback.

`run` starts this file again inside the namespace. The model calls vocal's `converse` until that gives words.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]
PORT = 8099
PROMPT = "Talk with me by voice."
_URL = f"http://127.0.0.1:{PORT}"
_OPENCODE = {
    "model": "scripted/model",
    "provider": {
        "scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": _URL},
            "models": {"model": {}},
        }
    },
}
VARIABLES = {
    "GOOGLE_GEMINI_BASE_URL": _URL,
    "GEMINI_API_KEY": "made-up-for-a-scripted-server",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE),
    "OPENCODE_DISABLE_MODELS_FETCH": "true",
    "npm_config_offline": "true",
}
COMMANDS = {
    "codex": [
        *("codex", "exec", "--skip-git-repo-check", "-m", "scripted", "-c", "model_provider=scripted", "-c"),
        f'model_providers.scripted={{name="scripted",base_url="{_URL}",wire_api="responses"}}',
        PROMPT,
    ],
    "gemini": ["gemini", "--yolo", "-m", "gemini-2.5-flash", "-p", PROMPT],
    "opencode": ["opencode", "run", "--pure", PROMPT],
}


def run(host, variables, cwd):
    """The results of `converse` that reached the model, then all that the host printed."""
    command = [*ISOLATED, sys.executable, "-I", __file__, host]
    done = subprocess.run(command, env=variables | VARIABLES, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def _tool(tools):
    """Its name, and the namespace that Codex puts it in."""
    for tool in tools:
        if "converse" in (name := tool.get("function", tool).get("name", "")):
            return {"name": name}
        if found := _tool(tool.get("tools") or tool.get("functionDeclarations") or []):
            return found | ({"namespace": name} if name else {})
    return None


def _events(path, tool, given, number):
    arguments, name = json.dumps(given), f"call_{number}"
    if path.endswith("/responses"):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        item = {"type": "function_call", "call_id": name, "arguments": arguments, **tool} if tool else item
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": name}},
        ]
    if path.endswith("/completions"):
        calls = [
            {"index": 0, "id": name, "type": "function", "function": {"arguments": arguments, **(tool or {})}}
        ]
        delta, reason = ({"tool_calls": calls}, "tool_calls") if tool else ({"content": "Done."}, "stop")
        return [{"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}]
    part = {"functionCall": {"args": given, **tool}} if tool else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def main():
    results = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if tool := _tool(request.get("tools") or []):
                talk = json.dumps([request.get(key) for key in ("input", "messages", "contents")])
                results[:] = re.findall(r'\[voice-\w+\]\\+n[^"\\]*', talk)
            goes_on = len(results) < 10 and (not results or "pending" in results[-1])
            given = {} if results else {"say": "Ready?"}
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in _events(self.path.partition("?")[0], goes_on and tool, given, len(results)):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    threading.Thread(
        target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True
    ).start()
    variables = os.environ | {"PWD": os.path.realpath(".")}
    subprocess.run(
        COMMANDS[sys.argv[1]], env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=90
    )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
