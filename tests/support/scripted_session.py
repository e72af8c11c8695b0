"""The page's files and guard in front of a session that a test scripts, in the protocol of page/tabs.py."""

import asyncio
import json
import threading
from contextlib import suppress

from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from vocal import page
from vocal.web import PROTOCOL, markdown, server
from vocal.web.guard import Guard, Rules


class ScriptedSession:
    """Use it in a `with`. Change `view`, and read `received`: each order, and each block's kind."""

    def __init__(self):
        self.view = {"state": "resting", "link": "browser", "name": "Claude", "projects": ["shop"]}
        self.view |= {"microphoneIsOpen": True, "questions": [], "wordsSoFar": "", "waiting": 0}
        self.received, self._lines, self._sounding = [], [], None
        self._listener, self.base = server.listen("127.0.0.1", 0)
        self.port, self.token = self._listener.getsockname()[1], server.new_token()

    def __enter__(self):
        app = Starlette(routes=[*server.page_routes(page.STATIC_DIR), WebSocketRoute("/socket", self._serve)])
        guard = Guard(app, Rules("", has_page=True), self.token)
        self._server = server.create(guard, max_message_bytes=4096)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    def add_line(self, who, text, **details):
        number = len(self._lines) + 1
        details |= {"shown": markdown.tree(text)} if who == "agent" else {}
        self._lines.append({"id": number, "revision": number, "who": who, "text": text, **details})

    async def _serve(self, tab):
        await tab.accept(PROTOCOL)
        showing = asyncio.ensure_future(self._show(tab))
        with suppress(WebSocketDisconnect, RuntimeError):
            while (message := await tab.receive())["type"] != "websocket.disconnect":
                if frame := message.get("bytes"):
                    self.received.append("held" if frame[8] & 1 else "sound" if frame[12:] else "shut")
                    await tab.send_bytes(frame[:4])
                    continue
                self.received.append(order := json.loads(message["text"]))
                self._sounding = tab if order.keys() & {"take", "resume"} else self._sounding
                self.view["microphoneIsOpen"] = order.get("microphone", self.view["microphoneIsOpen"])
        showing.cancel()
        self._sounding = None if self._sounding is tab else self._sounding

    async def _show(self, tab):
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                sound = "here" if self._sounding is tab else "elsewhere" if self._sounding else "nowhere"
                state = self.view["state"] if self.view["microphoneIsOpen"] else "muted"
                view = self.view | {"sound": sound, "state": state if self._sounding else "away"}
                await tab.send_json({"view": view, "lines": self._lines})
                await asyncio.sleep(0.05)
