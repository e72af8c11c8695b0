"""What `tts_mlx.py --serve` answers: vocal's own commands, and OpenAI's speech route for other programs."""

import dataclasses
import json
import logging
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from vocal import paths
from vocal.errors import VocalError
from vocal.providers.base import Style, Synthesizer, Transcriber, Voice
from vocal.providers.mlx import qwen
from vocal.service import app
from vocal.service.mlx import AUDIO, DONE, FAILED, FRAME, ORDER_PREFIX, ROUTE
from vocal.service.pool import STOCK_TTS, STOCK_VOICES, Pool, UnknownError
from vocal.settings import Settings

log = logging.getLogger(__name__)


class _MlxPool(Pool):
    """The voice that the server was started with."""

    def __init__(self, engine: qwen.Qwen, warms: bool) -> None:
        super().__init__()
        self._engine = engine
        self._warms = warms

    def warm_up(self) -> None:
        try:
            if self._warms:
                log.info("%s.", self._engine.check())
        except VocalError as error:
            log.warning("Not warmed up: %s %s", error.message, error.fix)
        self.warm = True

    def loaded(self) -> list[str]:
        return qwen.loaded()

    def models(self) -> list[str]:
        return [*STOCK_TTS, self._engine.model_id]

    def voices(self) -> list[Voice]:
        return self._engine.voices() if self._engine.style.mode == "custom" else [Voice("default", "default")]

    def synthesizer(self, model: str, voice: str, speed: float | None = None) -> Synthesizer:
        if model not in self.models() or not self._engine.checkpoint.on_disk():
            raise UnknownError("model")
        if speed not in (None, 1):
            raise VocalError("MLX voices have no speed.", "Leave it out.")
        if voice in STOCK_VOICES:
            return self._engine
        if voice.lower() not in (known.id.lower() for known in self.voices()):
            raise UnknownError("voice")
        return qwen.Qwen(dataclasses.replace(self._engine.settings, mlx_voice=voice), self._engine.style)

    def transcriber(self, model: str, language: str | None) -> Transcriber:
        raise UnknownError("model")


def _frame(kind: bytes, payload: bytes | dict[str, Any]) -> bytes:
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return FRAME.pack(kind, len(data)) + data


def _frames(order: dict[str, Any]) -> Generator[bytes, None, None]:
    """An order with no text only loads its model."""
    try:
        reference = order["style"]["reference"]
        style = Style(**order["style"] | {"reference": reference and Path(reference)})
        engine = qwen.Qwen(Settings(mlx_model=order["folder"], mlx_voice=order["speaker"]), style)
        engine.load()
        if order["text"]:
            with closing(engine.speak(order["text"])) as chunks:
                for audio in chunks:
                    yield _frame(AUDIO, audio.samples.tobytes())
        yield _frame(DONE, {"peak_memory_mb": engine.peak_memory_mb})
    except VocalError as error:
        yield _frame(FAILED, {"kind": type(error).__name__, "message": error.message, "fix": error.fix})


class _Frames(StreamingResponse):
    """Stops the model as soon as its listener hangs up, which is how an interruption arrives."""

    def __init__(self, order: dict[str, Any]) -> None:
        self._frames = _frames(order)
        super().__init__(self._frames, media_type="application/octet-stream")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._frames):
            await super().__call__(scope, receive, send)


async def _speech(request: Request) -> Response:
    name = str((await app.read_json(request)).get("order"))
    file = paths.runtime_dir() / f"{ORDER_PREFIX}{name}"
    if not re.fullmatch(r"\w{1,32}", name) or not file.is_file():
        raise VocalError("This route is for vocal's own commands.", "Use /v1/audio/speech.")
    return _Frames(json.loads(file.read_bytes()))


def parts(settings: Settings, style: Style, *, warms: bool) -> tuple[Pool, Sequence[BaseRoute]]:
    """For `server.serve`. One that a command starts does not warm up, as that command names its own model."""
    return _MlxPool(qwen.Qwen(settings, style), warms), [Route(ROUTE, _speech, methods=["POST"])]
