"""Claude Code against a scripted Messages server, in a network namespace that has only loopback.

`Host` starts this file again inside the namespace, where it runs the CLI and the server. Each request
for a model's turn is passed out to the test, which plays the model.
"""

import fcntl
import itertools
import json
import os
import pty
import queue
import re
import signal
import struct
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-ant-made-up-for-a-scripted-server"
ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(block):
    inner = block.get("content", block.get("text", ""))
    return inner if isinstance(inner, str) else "\n".join(map(_text, inner))


def texts_since_reply(messages):
    """The type and the text of each block."""
    last = max((at for at, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
    return [(block["type"], _text(block)) for message in messages[last + 1 :] for block in _blocks(message)]


class Host:
    """Use it in a `with`. Each of `call`, `bash` and `reply` answers the request that `asked` last gave."""

    def __init__(self, command, variables, cwd, *, interactive):
        self._process = subprocess.Popen(
            [*ISOLATED, sys.executable, "-I", __file__],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._requests, self._output, self._calls = queue.Queue(), [], 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._send(command=command, variables=variables, interactive=interactive)
        self.request = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.stdin.close()
        self._process.wait(30)
        self._reader.join()
        self._process.stdout.close()

    def _send(self, **message):
        self._process.stdin.write(json.dumps(message, default=str) + "\n")
        self._process.stdin.flush()

    def _read(self):
        for line in self._process.stdout:
            message = json.loads(line)
            self._output.append(message["output"]) if "output" in message else self._requests.put(message)

    @property
    def screen(self):
        """All that was drawn, with no spaces, since the CLI moves its cursor in place of printing them."""
        return re.sub(r"\x1b\[[0-9;?<>]*[A-Za-z]|\s", "", "".join(self._output))

    def is_asking(self):
        return not self._requests.empty()

    def asked(self, limit_s=60):
        """Wait for the model's next turn, and give the text that has been added since its last."""
        try:
            self.request = self._requests.get(timeout=limit_s)
        except queue.Empty:
            raise AssertionError(f"The model was not asked. The screen ends: {self.screen[-1500:]}") from None
        assert "messages" in self.request, f"The CLI has ended: {self.screen[-1500:]}"
        return "\n".join(text for _, text in texts_since_reply(self.request["messages"]))

    def call(self, *calls, word_s=0.0):
        """Each call is a tool's name and its input."""
        blocks = []
        for name, given in calls:
            self._calls += 1
            blocks.append(
                {
                    "type": "tool_use",
                    "id": f"toolu_{self._calls}",
                    "name": name,
                    "input": given,
                    "word_s": word_s,
                }
            )
        self._answer(blocks)

    def _answer(self, blocks):
        self._send(blocks=blocks, number=self.request["number"])

    def bash(self, command, description="", *, word_s=0.0):
        described = {"description": description} if description else {}
        self.call(("Bash", {"command": command, "timeout": 600_000, **described}), word_s=word_s)

    def reply(self, text, *, word_s=0.0):
        """With `word_s` it is streamed a word at a time."""
        self._answer([{"type": "text", "text": text, "word_s": word_s}])

    def fail(self, status):
        self._answer(status)

    def press(self, keys):
        self._send(keys=keys)

    def printed(self):
        """All of a non-interactive run's output, once it has ended."""
        assert "ended" in self._requests.get(timeout=90)
        return "".join(self._output)


def _events(blocks, model):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant", "model": model}
    yield "message_start", {"message": message | {"content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            opened = {"type": "text", "text": ""}
            pieces = re.findall(r"\S+\s*", block["text"]) if block.get("word_s") else [block["text"]]
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        else:
            opened = block | {"input": {}}
            written = json.dumps(block["input"])
            pieces = re.findall(r"\S+\s*", written) if block.get("word_s") else [written]
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
            opened.pop("word_s", None)
        yield "content_block_start", {"index": index, "content_block": opened}
        for delta in deltas:
            time.sleep(block.get("word_s", 0))
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "end_turn" if blocks[-1]["type"] == "text" else "tool_use"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


_telling = threading.Lock()


def _tell(**message):
    with _telling:
        print(json.dumps(message), flush=True)


def _serve(answers):
    numbers = itertools.count()

    class Messages(BaseHTTPRequestHandler):
        def handle(self):
            with suppress(ConnectionError):  # The turn was aborted.
                super().handle()

        def log_message(self, *_):
            pass

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            blocks = [{"type": "text", "text": "A title"}]
            if any(tool["name"] == "Bash" for tool in request.get("tools", [])):
                # A subagent's turn may be open beside the main agent's.
                answers[number := next(numbers)] = queue.Queue()
                _tell(messages=request["messages"], at=time.monotonic(), number=number)
                blocks = answers[number].get()
            if isinstance(blocks, int):
                self.send_response(blocks)
                self.send_header("x-should-retry", "false")
                self.end_headers()
                self.wfile.write(
                    b'{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}'
                )
                return
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for kind, data in _events(blocks, request["model"]):
                self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Messages)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _pass_on(descriptor):
    try:
        while data := os.read(descriptor, 65536):
            _tell(output=data.decode(errors="replace"))
    except OSError:  # A terminal whose program has ended.
        pass
    _tell(ended=True)


def main():
    plan, answers = json.loads(sys.stdin.readline()), {}
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    variables = plan["variables"] | {
        "ANTHROPIC_BASE_URL": _serve(answers),
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
    }
    ours, theirs = pty.openpty() if plan["interactive"] else os.pipe()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs}
    if plan["interactive"]:
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(plan["command"], env=variables, start_new_session=True, **streams) as cli:
        os.close(theirs)
        threading.Thread(target=_pass_on, args=(ours,), daemon=True).start()
        for message in map(json.loads, sys.stdin):
            if "blocks" in message:
                answers[message["number"]].put(message["blocks"])
            else:
                os.write(ours, message["keys"].encode())
        cli.send_signal(signal.SIGKILL)


if __name__ == "__main__":
    main()
