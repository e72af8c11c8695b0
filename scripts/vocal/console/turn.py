"""A whole turn with the browser as speaker and microphone. It runs on a worker thread.

The page opens with `{say, rateHz, settings}`. From the first event `stage` on, it sends its microphone's PCM,
or any text to end the turn. It gets speech as 24 kHz PCM, the events `prompt`, `stage`, `heard` and `result`,
and then the words said back.
"""

import dataclasses
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import anyio
from anyio import from_thread
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from vocal.audio.samples import resampled, to_pcm16
from vocal.audio.speaker import RATE_HZ
from vocal.console import learnt
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.errors import UnavailableError, VocalError
from vocal.hearing.utterance import Recognizer
from vocal.providers import registry
from vocal.providers.base import Synthesizer
from vocal.session import alone
from vocal.session.conversation import Conversation
from vocal.session.links.websocket import SocketLink
from vocal.session.loop import Setup
from vocal.session.sound import LinkSound
from vocal.session.speaking import spoken_form
from vocal.settings import Settings
from vocal.settings.checks import MAX_SAMPLE_CHARS
from vocal.turn import commands
from vocal.turn.result import Turn
from vocal.turn.rules import Rules
from vocal.turn.stage import Phase
from vocal.web import markdown

_FIRST_AUDIO_S = 60
_STALL_S = 5
_SAID_BACK_CHARS = 300


def stage(conversation: Conversation) -> str:
    """Any sound is claimed for the user at first, so it counts only once it is known not to be an echo."""
    floor = conversation.floor
    is_voice = floor.is_claimed and not floor.scene.is_echo
    if floor.phase in (Phase.HOLDING, Phase.SPEAKING):
        # Only words interrupt the voice. Until they are known it is held, and a cough would let it go on.
        return "paused" if is_voice else "speaking"
    if floor.phase is Phase.LISTENING:
        return "hearing" if is_voice else "listening"
    return "transcribing"


class _Page:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._limit_s, self._stage = _FIRST_AUDIO_S, "transcribing"

    def tell(self, event: str, **details: Any) -> None:
        from_thread.run(self._socket.send_json, {"event": event, **details})

    def show(self, command: commands.Command, now: str) -> None:
        if now != self._stage:
            self._stage = now
            self.tell("stage", stage=now)
        if isinstance(command, commands.WordsSoFar):
            self.tell("heard", text=command.text)
        elif isinstance(command, commands.Dismissed):
            self.tell("heard", text="")

    def play(self, pcm: bytes) -> None:
        from_thread.run(self._socket.send_bytes, pcm)

    async def _receive(self) -> Message:
        with anyio.move_on_after(self._limit_s):
            return await self._socket.receive()
        raise UnavailableError(
            "The browser's microphone stopped responding.", "Reconnect it, then try again."
        )

    def microphone(self) -> bytes | None:
        """None once the user has ended the turn."""
        message, self._limit_s = from_thread.run(self._receive), _STALL_S
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        pcm: bytes | None = message.get("bytes")
        return pcm


def _hear(page: _Page, rate_hz: int, sample: str, synthesizer: Synthesizer, settings: Settings) -> Turn:
    words = spoken_form(sample, settings)
    link = SocketLink(page.microphone, rate_hz, page.play if words else None)
    rules = Rules.of(settings, billed=registry.provider("stt", settings).remote)
    recognizer = Recognizer(engines.transcriber(settings), alone.names(settings), keeps_lost_audio=False)
    setup, rules = Setup(recognizer, lambda rate: synthesizer), dataclasses.replace(rules, cues=False)
    no_signal = UnavailableError("The microphone gave only silence.", "Unmute it, or choose another.")
    with Conversation(LinkSound(link), rules, setup, no_signal=no_signal) as conversation:
        conversation.loop.subscribers.append(lambda command: page.show(command, stage(conversation)))
        if words:
            page.tell("prompt", shown=markdown.tree(sample))
        return conversation.turn(words)


def _say_back(page: _Page, synthesizer: Synthesizer, words: str) -> Iterator[None]:
    """Yields as each piece is ready, before sending it."""
    with closing(synthesizer.stream(words)) as chunks:
        for samples in filter(len, resampled(chunks, RATE_HZ)):
            yield
            page.play(to_pcm16(samples))


def hold(call: Call, socket: WebSocket) -> None:
    page, settings, rate_hz = _Page(socket), learnt.expected(call.settings()), call.fields.get("rateHz")
    if type(rate_hz) is not int or not 8000 <= rate_hz <= 384_000:
        raise VocalError("`rateHz` is not valid.", "Give the microphone's rate, from 8000 to 384000.")
    sample, synthesizer = call.text("say", MAX_SAMPLE_CHARS), engines.synthesizer(settings)
    turn = _hear(page, rate_hz, sample, synthesizer, settings)
    if not turn.text:
        return page.tell("result", outcome="silence", text="", latencyMs=None)
    heard_at = time.monotonic()
    reply = _say_back(page, synthesizer, spoken_form(f"You said: {turn.text[:_SAID_BACK_CHARS]}", settings))
    next(reply, None)
    parts_s = {
        "endpointing": turn.endpointing_s,
        "stt": turn.stt_s,
        "firstAudio": time.monotonic() - heard_at,
    }
    latency_ms = {part: round(1000 * seconds) for part, seconds in parts_s.items()}
    reach = {"spoken": turn.spoken, "unspoken": turn.unspoken}
    page.tell("result", outcome=turn.outcome, text=turn.text, latencyMs=latency_ms, **reach)
    list(reply)
    return None
