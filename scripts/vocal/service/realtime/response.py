"""One response: the model's reply, spoken onto the wire."""

import asyncio
import base64
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from vocal.audio.samples import Samples, count, to_pcm16
from vocal.audio.speaker import Speaker
from vocal.providers.base import Synthesizer
from vocal.providers.llm import Model
from vocal.service.realtime.events import RATE_HZ, Json, describe, new_id
from vocal.service.realtime.items import Item, Items
from vocal.service.realtime.options import Options
from vocal.service.realtime.outbox import Outbox
from vocal.session.answer import Answer
from vocal.settings import Settings

log = logging.getLogger(__name__)
AHEAD_S = 6.0
"""How far the audio may run ahead of real time. More would take the engine from other clients."""
_DELTA = count(0.2, RATE_HZ)
_POLL_S = 0.02


class _Wire(Speaker):
    """The client does the playing, and says with `truncate` how far it got."""

    def __init__(self, send: Callable[[Samples], None]) -> None:
        super().__init__(RATE_HZ)
        self._send = send
        self.ends_at = 0.0
        """When a client that plays without a break will run out."""

    def write(self, samples: Samples) -> None:
        self.ends_at = max(self.ends_at, time.monotonic()) + len(samples) / RATE_HZ
        self.written = self.played = self.written + len(samples)
        self._send(samples)


class Response:
    """Lives on the event loop. Other threads reach it through `post`."""

    def __init__(
        self,
        outbox: Outbox,
        items: Items,
        options: Options,
        metadata: dict[str, str] | None,
        post: Callable[..., None],
    ) -> None:
        self.id = new_id("resp")
        self.item = Item(new_id("item"), "assistant", "", options.modality == "audio", "in_progress")
        self._outbox, self._items, self._options, self._post = outbox, items, options, post
        self._metadata = metadata
        self._words = "output_audio_transcript" if self.item.is_audio else "output_text"
        self._field = "transcript" if self.item.is_audio else "text"
        self._sent_text = ""
        self._sent_samples = 0
        self._over = threading.Event()
        self._wire = _Wire(lambda samples: post(self._send_audio, samples))
        self._answer: Answer | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_active(self) -> bool:
        return not self._over.is_set()

    def start(self, model: Model, voice: Callable[[], Synthesizer], settings: Settings) -> None:
        request = self._items.request(self._options.instructions)
        self._items.add(self.item)
        self._outbox.send("response.created", response=self._as_json("in_progress", None, []))
        self._send_item("added")
        self._send_part("content_part.added", part=self._part())

        async def run() -> None:
            try:
                synthesizer = await asyncio.to_thread(voice) if self.item.is_audio else None
                reply = model.reply(*request, self._on_text, self._options.max_tokens)
                self._answer = Answer(
                    reply, synthesizer, self._wire, settings.pronunciations, self._on_clause
                )
                while not self._answer.speech.is_over():
                    await asyncio.sleep(_POLL_S)
                # Behind whatever the speaking thread has posted.
                self._post(self._finish, "completed", None)
            except Exception as error:
                log.warning("A realtime response failed: %s", error)
                self._post(self._fail, describe(error))

        self._task = asyncio.create_task(run())

    def cancel(self, reason: str) -> None:
        self._finish("cancelled", {"type": "cancelled", "reason": reason})

    def _fail(self, error: Json) -> None:
        if self.is_active:
            self._outbox.send("error", error=error | {"event_id": None})
        self._finish("failed", {"type": "failed", "error": error})

    def _on_text(self, text: str) -> None:
        if not self.item.is_audio:
            self._post(self._send_text, text)

    def _on_clause(self, clause: str) -> None:
        if self.item.is_audio:
            while self._outbox.is_busy or self._wire.ends_at - time.monotonic() > AHEAD_S:
                if self._over.wait(_POLL_S):
                    return
            self._post(lambda: self._send_text(f" {clause}" if self._sent_text else clause))

    def _send_text(self, text: str) -> None:
        if self.is_active:
            self._sent_text += text
            self._send_part(f"{self._words}.delta", delta=text)

    def _send_audio(self, samples: Samples) -> None:
        if not self.is_active:
            return
        self._sent_samples += len(samples)
        self.item.audio_ms = -(-self._sent_samples * 1000 // RATE_HZ)
        for start in range(0, len(samples), _DELTA):
            pcm = to_pcm16(samples[start : start + _DELTA])
            self._send_part("output_audio.delta", delta=base64.b64encode(pcm).decode())

    def _finish(self, status: str, details: Json | None) -> None:
        if not self.is_active:
            return
        item = self.item
        if self._task:
            self._task.cancel()
        if self._answer:
            self._answer.stop()
        self._over.set()
        item.text, item.status = self._sent_text, "completed" if status == "completed" else "incomplete"
        if item.is_audio and self._answer:
            speech, sent = self._answer.speech, self._sent_samples
            item.heard_by = lambda ms: speech.spoken(min(ms * RATE_HZ // 1000, sent))
            if status != "completed":
                item.text = item.heard_by(item.audio_ms)
        if item.is_audio:
            self._send_part("output_audio.done")
        self._send_part(f"{self._words}.done", **{self._field: item.text})
        self._send_part("content_part.done", part=self._part())
        self._send_item("done")
        self._outbox.send("response.done", response=self._as_json(status, details, [item.as_json()]))

    def _part(self) -> Json:
        return {"type": self._options.modality, self._field: self.item.text}

    def _send_part(self, kind: str, **fields: Any) -> None:
        place = {"response_id": self.id, "item_id": self.item.id, "output_index": 0, "content_index": 0}
        self._outbox.send(f"response.{kind}", **place, **fields)

    def _send_item(self, stage: str) -> None:
        item = self.item.as_json()
        self._outbox.send(f"response.output_item.{stage}", response_id=self.id, output_index=0, item=item)
        self._outbox.send(f"conversation.item.{stage}", **self._items.announcement(self.item))

    def _as_json(self, status: str, details: Json | None, output: list[Json]) -> Json:
        return {
            "id": self.id,
            "object": "realtime.response",
            "status": status,
            "status_details": details,
            "output": output,
            "output_modalities": [self._options.modality],
            "metadata": self._metadata,
        }
