"""Claude Code against a scripted Messages server, in a network namespace that has only loopback.

`run` starts this file again inside the namespace, where it serves the script and runs the CLI.
"""

import json
import os
import pty
import re
import select
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "sk-ant-made-up-for-a-scripted-server"
ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]


def run(command, variables, cwd, *, reply, bash=None, until=None):
    """The model runs `bash`, or else the first command in its prompt that has --say, and then says `reply`.

    With `until`, the CLI is interactive, and is ended once that file exists.
    """
    plan = {"command": command, "variables": variables, "reply": reply, "bash": bash, "until": until}
    done = subprocess.run(
        [*ISOLATED, sys.executable, "-I", __file__],
        input=json.dumps(plan, default=str),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _blocks(request):
    for message in request["messages"]:
        content = message["content"]
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def _answer(request, plan, seen):
    if not any(tool["name"] == "Bash" for tool in request.get("tools", [])):
        return {"type": "text", "text": "A title"}
    if results := [block for block in _blocks(request) if block["type"] == "tool_result"]:
        seen["result"] = results[-1]
        return {"type": "text", "text": plan["reply"]}
    seen["prompt"] = "\n".join(block.get("text", "") for block in _blocks(request))
    fenced = re.findall(r"^ *```\w*\n(.*?)\n *```", seen["prompt"], re.DOTALL | re.MULTILINE)
    seen["bash"] = plan["bash"] or next(code for code in fenced if "--say" in code)
    return {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": seen["bash"]}}


def _events(block, model):
    is_text = block["type"] == "text"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    if is_text:
        opened, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        opened, delta = (
            block | {"input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
        )
    yield "message_start", {"message": message | {"id": f"msg_{time.time_ns()}", "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": opened}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "end_turn" if is_text else "tool_use"}, "usage": usage}
    yield "message_stop", {}


def _serve(plan, seen):
    class Messages(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            events = _events(_answer(request, plan, seen), request["model"])
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for kind, data in events:
                self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Messages)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _in_terminal(command, variables, until):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen, deadline = b"", time.monotonic() + 60
    with subprocess.Popen(command, env=variables, start_new_session=True, **streams) as cli:
        while not Path(until).exists() and cli.poll() is None and time.monotonic() < deadline:
            if select.select([ours], [], [], 0.1)[0]:
                screen += os.read(ours, 65536)
        cli.kill()
    return screen.decode(errors="replace")


def main():
    plan, seen = json.load(sys.stdin), {}
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    variables = plan["variables"] | {
        "ANTHROPIC_BASE_URL": _serve(plan, seen),
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    if plan["until"]:
        seen["stdout"] = _in_terminal(plan["command"], variables, plan["until"])
    else:
        seen["stdout"] = subprocess.check_output(
            plan["command"], env=variables, stdin=subprocess.DEVNULL, text=True
        )
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
