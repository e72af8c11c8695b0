"""Events on their way to one client. A client that stops reading fills only its own."""

import asyncio
import json
from typing import Any

from starlette.websockets import WebSocket

from vocal.service.realtime.events import new_id

MAX_UNSENT_BYTES = 4_000_000
SEND_TIMEOUT_S = 20.0
_BUSY_BYTES = 250_000


class Outbox:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._messages: asyncio.Queue[str] = asyncio.Queue()
        self._unsent_bytes = 0
        self.overflowed = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        """No more speech should be made for now."""
        return self._unsent_bytes > _BUSY_BYTES

    def send(self, kind: str, **fields: Any) -> None:
        if self._unsent_bytes > MAX_UNSENT_BYTES:
            self.overflowed.set()
            return
        message = json.dumps({"type": kind, "event_id": new_id("event"), **fields})
        self._unsent_bytes += len(message)
        self._messages.put_nowait(message)

    async def drain(self) -> None:
        while True:
            message = await self._messages.get()
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await self._socket.send_text(message)
            self._unsent_bytes -= len(message)
