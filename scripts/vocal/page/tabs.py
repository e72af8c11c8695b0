"""The open tabs of the page. All of them show the session, and at most one has its sound.

A tab sends `{"take": NAME}` to have the sound, then the blocks of `links/browser.py`. It may also send
`{"resume": NAME}`, `{"release": true}`, `{"microphone": BOOL, "press": NUMBER}`, `{"hold": BOOL}` and
`{"send": PLACE}`, with the place of something that was left out. It is sent whatever has changed of `view`,
`lines`, `leftOut` and `level`, at least once a second, and `{"ended": true}` last. The view's `press` is the
last of this tab's that it takes account of. An agent's line has Markdown in `text`, and the tree of
`web/markdown.py` in `shown`.
"""

import asyncio
import json
import time
from contextlib import suppress
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from vocal.errors import VocalError
from vocal.page import unspoken
from vocal.page.board import Board
from vocal.session.wire import Json
from vocal.web import PROTOCOL, markdown

_LOOK_EVERY_S = 0.08
_DRAIN_EVERY_S = 0.005
_BEAT_S = 1.0
_GOING_AWAY = 1001
"""The code with which a browser closes the sockets of a tab that is closed or reloaded."""
_NOT_UNDERSTOOD = 1003


def _drawn(lines: list[Json]) -> list[Json]:
    for line in lines:
        if line["who"] == "agent":
            line["shown"] = markdown.tree(line["text"])
            if line.get("spoken"):
                written = markdown.text(line["shown"]).strip()
                line["unspoken"] = unspoken.as_written(written, line["spoken"], line["unspoken"])
    return lines


class Tabs:
    def __init__(self, board: Board) -> None:
        self.count = 0
        self.is_ending = False
        self._board, self._link = board, board.link
        self._sounding: WebSocket | None = None
        self._holding: WebSocket | None = None

    async def serve(self, tab: WebSocket) -> None:
        await tab.accept(PROTOCOL)
        self.count += 1
        tab.state.press = 0
        showing = asyncio.ensure_future(self._show(tab))
        try:
            with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's error for a closed socket.
                await self._take_from(tab)
        finally:
            self.count -= 1
            showing.cancel()
            if self._sounding is tab:
                self._sounding = None
            if self._holding is tab:
                self._hold(tab, False)

    async def _take_from(self, tab: WebSocket) -> None:
        try:
            while (message := await tab.receive())["type"] != "websocket.disconnect":
                if (frame := message.get("bytes")) is None:
                    await self._obey(tab, json.loads(message["text"]))
                elif self._link and self._sounding is tab:
                    await tab.send_bytes(self._link.exchange(frame))
        except (ValueError, RecursionError, VocalError):
            return await tab.close(_NOT_UNDERSTOOD)
        return self._release(tab) if message["code"] == _GOING_AWAY else None

    async def _obey(self, tab: WebSocket, order: object) -> None:
        match order:
            case {"take": str(stream)} if self._link:
                self._sounding = tab
                self._link.attach(stream)
            case {"resume": str(stream)} if self._link:
                # A tab that was cut off does not take the sound from one that has taken it since.
                if self._link.stream in (None, stream):
                    self._sounding = tab
                    self._link.attach(stream)
                else:
                    await tab.send_json({"displaced": True})
            case {"release": True}:
                self._release(tab)
            case {"microphone": bool(is_open), "press": int(press)}:
                # After an outage the words that came before a mute are still on their way through the link.
                while self._link and self._sounding is tab and self._link.has_unread:
                    await asyncio.sleep(_DRAIN_EVERY_S)
                self._board.set_microphone(is_open, partial(setattr, tab.state, "press", press))
            case {"send": [int(start), int(end)]}:
                self._board.send(start, end)
            case {"hold": bool(is_held)} if not self._link:
                self._hold(tab, is_held)
            case _:
                raise ValueError("It is no order.")

    def _hold(self, tab: WebSocket, is_held: bool) -> None:
        self._holding = tab if is_held else None
        self._board.hold(is_held)

    def _release(self, tab: WebSocket) -> None:
        if self._link and self._sounding is tab:
            self._sounding = None
            self._link.detach()

    async def _show(self, tab: WebSocket) -> None:
        shown: Json = {}
        revision, sent_at = 0, 0.0
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                is_last = self.is_ending
                sound = "here" if self._sounding is tab else "elsewhere" if self._sounding else "nowhere"
                own = {"sound": sound, "press": tab.state.press}  # Before the view, which is then no older.
                now: Json = {"view": self._board.view() | own, "leftOut": self._board.left_out()}
                now |= {} if sound == "here" else {"level": self._board.level}
                news: Json = {name: value for name, value in now.items() if shown.get(name) != value}
                if lines := self._board.lines.since(revision):
                    revision = max(line["revision"] for line in lines)
                    # Off this thread, which also carries the sound.
                    news["lines"] = await run_in_threadpool(_drawn, lines)
                if news or is_last or time.monotonic() - sent_at > _BEAT_S:
                    await tab.send_text(json.dumps(news | ({"ended": True} if is_last else {})))
                    shown, sent_at = now, time.monotonic()
                if is_last:
                    return await tab.close()
                await asyncio.sleep(_LOOK_EVERY_S)
