"""A stand-in for the page with no browser. It is the session's clock, so load can't upset it."""

import json
import queue
import threading
import time
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from vocal.audio.samples import count, silence, to_pcm16
from vocal.session.links.browser import ANSWER, BLOCK_S, HEADER


def socket(port, token, origin="own"):
    origin = f"http://127.0.0.1:{port}" if origin == "own" else origin
    return connect(f"ws://127.0.0.1:{port}/socket", subprotocols=["vocal", token], origin=origin, proxy=None)


class FarEnd:
    """Use it in a `with`. Leaving that is closing the tab."""

    def __init__(self, port, token):
        self.view, self.sounding_blocks = {}, 0
        self._blocks = queue.SimpleQueue()
        self._address, self._stack = (port, token), ExitStack()

    def __enter__(self):
        self._socket = self._stack.enter_context(socket(*self._address))
        self._socket.send(json.dumps({"take": str(id(self))}))
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._socket.close(1001)
        self._stack.close()

    @property
    def state(self):
        return self.view.get("state")

    @property
    def unsaid_s(self):
        return self._blocks.qsize() * BLOCK_S

    def say(self, samples):
        """Returns at once."""
        for at in range(0, len(samples) - count(BLOCK_S), count(BLOCK_S)):
            self._blocks.put(samples[at : at + count(BLOCK_S)])

    def _run(self):
        number = 0
        with suppress(ConnectionClosed):
            while number := number + 1:
                began_at = time.monotonic()
                block = silence(count(BLOCK_S)) + 1e-4 if self._blocks.empty() else self._blocks.get()
                self._socket.send(HEADER.pack(number, 0, 0) + to_pcm16(block))
                while isinstance(answer := self._socket.recv(), str):
                    self.view = json.loads(answer).get("view", self.view)
                self.sounding_blocks += len(answer) > ANSWER.size
                time.sleep(max(0.0, began_at + BLOCK_S - time.monotonic()))
