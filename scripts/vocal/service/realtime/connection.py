"""One client's session. Its state changes on the event loop alone, and nothing here blocks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from starlette.websockets import WebSocket, WebSocketDisconnect

from vocal.errors import VocalError
from vocal.providers import llm
from vocal.service.pool import Pool
from vocal.service.realtime import events, options
from vocal.service.realtime.events import EventError, Json, new_id
from vocal.service.realtime.hearing import Hearing
from vocal.service.realtime.items import Item, Items
from vocal.service.realtime.outbox import Outbox
from vocal.service.realtime.response import Response
from vocal.settings import Settings

log = logging.getLogger(__name__)
_TRANSCRIPTION = "conversation.item.input_audio_transcription"


class Connection:
    def __init__(self, socket: WebSocket, pool: Pool, settings: Settings) -> None:
        self._socket, self._pool, self._settings = socket, pool, settings
        self._loop = asyncio.get_running_loop()
        self._id = new_id("sess")
        only_hears = socket.query_params.get("intent") == "transcription"
        self._options = options.Options("transcription" if only_hears else "realtime")
        self._outbox = Outbox(socket)
        self._send = self._outbox.send
        self._items = Items()
        self._hearing = Hearing(pool, settings, self, self._post)
        self._model: llm.Model | None = None
        self._response: Response | None = None
        self._heard = Item(new_id("item"), "user", None, is_audio=True)
        self._closed = False
        self._handlers: dict[str, Callable[[Json], Awaitable[None] | None]] = {
            "session.update": self._update,
            "input_audio_buffer.append": self._append,
            "input_audio_buffer.commit": self._commit,
            "input_audio_buffer.clear": self._clear,
            "conversation.item.create": self._create_item,
            "conversation.item.retrieve": self._retrieve,
            "conversation.item.delete": self._delete,
            "conversation.item.truncate": self._truncate,
            "response.create": self._create_response,
            "response.cancel": self._cancel,
        }

    async def run(self) -> None:
        self._send_session("session.created")
        if self._can_answer():
            with suppress(VocalError):  # Said when a response is asked for.
                self._loop.run_in_executor(None, self._language_model().load)
        jobs = (self._receive(), self._outbox.drain(), self._outbox.overflowed.wait())
        tasks = [asyncio.ensure_future(job) for job in jobs]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._closed = True
            self._hearing.close()
            if self._response:
                self._response.cancel("client_cancelled")
            if self._model:
                self._model.close()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        with suppress(RuntimeError, WebSocketDisconnect, TimeoutError):
            await asyncio.wait_for(self._socket.close(1008, "Events were not read in time."), 1)

    def _post(self, callback: Callable[..., None], *arguments: object) -> None:
        """Call on the event loop, from any thread."""
        with suppress(RuntimeError):  # The service is stopping.
            self._loop.call_soon_threadsafe(lambda: None if self._closed else callback(*arguments))

    async def _receive(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            event: Json = {}
            try:
                event = events.parse(message.get("text") or message.get("bytes") or "")
                if not (handler := self._handlers.get(event["type"])):
                    cause = f"The event {event['type']!r} is not supported."
                    raise EventError(cause, f"Use {', '.join(self._handlers)}.", "unsupported_event", "type")
                if waiting := handler(event):
                    await waiting
            except Exception as error:
                self.failed(error, event.get("event_id"))
            await asyncio.sleep(0)  # Messages that are already here would keep other clients waiting.

    def failed(self, error: Exception, event_id: str | None = None) -> None:
        if not isinstance(error, VocalError):
            log.warning("A realtime event failed.", exc_info=error)
        self._send("error", error=events.describe(error) | {"event_id": event_id})

    def _send_session(self, kind: str) -> None:
        named = {"id": self._id, "object": "realtime.session", "model": self._settings.llm_model}
        self._send(kind, session=named | self._options.as_json())

    async def _update(self, event: Json) -> None:
        old, new = self._options, options.for_session(self._options, event.get("session"))
        try:
            if (new.voice, new.speed) != (old.voice, old.speed):
                await asyncio.to_thread(self._pool.synthesizer, "default", new.voice, new.speed)
            if (new.stt_model, new.language) != (old.stt_model, old.language):
                await asyncio.to_thread(self._pool.transcriber, new.stt_model, new.language)
        except VocalError as error:
            raise EventError(error.message, error.fix, param="session.audio") from error
        self._options = new
        self._hearing.configure(new)
        self._send_session("session.updated")

    async def _append(self, event: Json) -> None:
        self._hearing.append(events.audio(event.get("audio")), event.get("event_id"))
        while self._hearing.is_behind:
            await asyncio.sleep(0.02)

    async def _caught_up(self) -> None:
        """Later events, such as `response.create`, are meant to follow from the audio so far."""
        heard = asyncio.Event()
        self._hearing.then(heard.set)
        await heard.wait()

    async def _commit(self, event: Json) -> None:
        self._hearing.commit(event.get("event_id"))
        await self._caught_up()

    async def _clear(self, event: Json) -> None:
        self._hearing.clear()
        await self._caught_up()
        self._send("input_audio_buffer.cleared")

    def speech_started(self, at_ms: int) -> None:
        self._heard = Item(new_id("item"), "user", None, is_audio=True)
        self._send("input_audio_buffer.speech_started", audio_start_ms=at_ms, item_id=self._heard.id)
        if self._response and self._options.detection and self._options.detection.interrupt_response:
            self._response.cancel("turn_detected")

    def speech_stopped(self, at_ms: int) -> None:
        self._send("input_audio_buffer.speech_stopped", audio_end_ms=at_ms, item_id=self._heard.id)

    def committed(self) -> None:
        self._items.add(self._heard)
        fields = self._items.announcement(self._heard)
        previous = fields["previous_item_id"]
        self._send("input_audio_buffer.committed", item_id=self._heard.id, previous_item_id=previous)
        self._send("conversation.item.added", **fields)

    def transcribed(self, result: str | Exception, duration_s: float, detected: bool) -> None:
        item, self._heard = self._heard, Item(new_id("item"), "user", None, is_audio=True)
        place = {"item_id": item.id, "content_index": 0}
        if isinstance(result, Exception):
            self._send(f"{_TRANSCRIPTION}.failed", **place, error=events.describe(result))
        else:
            item.text = result
            usage = {"type": "duration", "seconds": round(duration_s, 2)}
            self._send(f"{_TRANSCRIPTION}.delta", **place, delta=result)
            self._send(f"{_TRANSCRIPTION}.completed", **place, transcript=result, usage=usage)
        self._send("conversation.item.done", **self._items.announcement(item))
        detection = self._options.detection
        if item.text and detected and detection and detection.create_response and self._can_answer():
            try:
                self._respond(self._options, None)
            except VocalError as error:
                self.failed(error)

    def _create_item(self, event: Json) -> None:
        item = Item(*events.message(event.get("item")))
        self._items.add(item, event.get("previous_item_id"))
        for stage in ("added", "done"):
            self._send(f"conversation.item.{stage}", **self._items.announcement(item))

    def _retrieve(self, event: Json) -> None:
        self._send("conversation.item.retrieved", item=self._items.find(event.get("item_id")).as_json())

    def _stop_making(self, item: Item) -> None:
        if self._response and self._response.item is item:
            self._response.cancel("client_cancelled")

    def _delete(self, event: Json) -> None:
        item = self._items.find(event.get("item_id"))
        self._stop_making(item)
        self._items.remove(item)
        self._send("conversation.item.deleted", item_id=item.id)

    def _truncate(self, event: Json) -> None:
        item = self._items.find(event.get("item_id"))
        if not (item.role == "assistant" and item.is_audio):
            raise events.invalid("item_id", "the id of an assistant's audio")
        events.choice(event.get("content_index", 0), "content_index", 0)
        end_ms = int(events.number(event.get("audio_end_ms"), "audio_end_ms", 0, item.audio_ms))
        self._stop_making(item)
        item.text, item.audio_ms = item.heard_by(end_ms) if item.heard_by else "", end_ms
        self._send("conversation.item.truncated", item_id=item.id, content_index=0, audio_end_ms=end_ms)

    def _can_answer(self) -> bool:
        return self._options.type == "realtime" and llm.is_configured(self._settings)

    def _language_model(self) -> llm.Model:
        self._model = self._model or llm.Model(self._settings)
        return self._model

    def _create_response(self, event: Json) -> None:
        if self._options.type != "realtime":
            raise EventError("A transcription session has no responses.", "Set its type to realtime.")
        self._respond(*options.for_response(self._options, event.get("response")))

    def _respond(self, chosen: options.Options, metadata: dict[str, str] | None) -> None:
        if self._response and self._response.is_active:
            code = "conversation_already_has_active_response"
            raise EventError("A response is already in progress.", "Wait for it, or cancel it.", code)
        model = self._language_model()
        self._response = Response(self._outbox, self._items, chosen, metadata, self._post)
        voice = partial(self._pool.synthesizer, "default", chosen.voice, chosen.speed)
        self._response.start(model, voice, self._settings)

    def _cancel(self, event: Json) -> None:
        response = self._response
        if not (response and response.is_active and event.get("response_id") in (None, response.id)):
            raise EventError(
                "No such response is in progress.", "It may have ended.", "response_cancel_not_active"
            )
        response.cancel("client_cancelled")
