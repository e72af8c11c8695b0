"""OpenAI's speech routes."""

import asyncio
import json
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import asdict
from itertools import chain
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from vocal import __version__, shortage, system
from vocal.audio import files
from vocal.audio.samples import Audio, resampled, to_pcm16
from vocal.errors import RemoteError, UnavailableError, VocalError
from vocal.files import NO_ROOM
from vocal.hearing import changeover
from vocal.providers import longform, subtitles
from vocal.providers.base import MAX_UTTERANCE_S, Transcript, until_stale
from vocal.providers.openai import NOTICE_HEADER, PCM_RATE_HZ
from vocal.service.access import refusal
from vocal.service.pool import Pool, UnknownError
from vocal.service.utterances import Call
from vocal.text.clauses import require_words
from vocal.web.guard import TooLargeError

log = logging.getLogger(__name__)
MAX_INPUT_CHARS = 4096
MAX_UPLOAD_S = 2 * 3600
_HUNG_UP = 499
_MAX_JSON_BYTES = 100_000
_MEDIA_TYPES = {
    "pcm": "audio/pcm",
    "wav": "audio/wav",
    "flac": "audio/flac",
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
}
_TEXT_FORMATS = ("json", "text", "verbose_json", "srt", "vtt")
_STATUSES = {UnknownError: 404, TooLargeError: 413, RemoteError: 502, UnavailableError: 503}


def _invalid(name: str, wanted: str) -> VocalError:
    return VocalError(f"`{name}` is not valid.", f"Give {wanted}.")


def _text(fields: Any, name: str, default: str | None = None, choices: Sequence[str] = ()) -> str:
    value = fields.get(name) or default
    if not isinstance(value, str) or (choices and value not in choices):
        raise _invalid(name, f"one of {', '.join(choices)}" if choices else "text")
    return value


async def read_json(request: Request) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MAX_JSON_BYTES:
            raise TooLargeError(_MAX_JSON_BYTES)
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise VocalError("The body is not a JSON object.", "Send one, with `model`, `input` and `voice`.")
    return fields


async def audio_response(chunks: Iterator[Audio], kind: str) -> Response:
    """Streams. The first piece is made before the headers go, so most failures get a proper status."""
    samples = filter(len, resampled(chunks, PCM_RATE_HZ))
    audio = (Audio(block, PCM_RATE_HZ) for block in samples)
    pieces = map(to_pcm16, samples) if kind == "pcm" else files.encoded(audio, kind)
    first = await run_in_threadpool(lambda: next(pieces, b""))
    # A sentence takes 50 MB to make, and in a lively talk the service is never at rest to give that back.
    tidy = BackgroundTask(system.here.trim_heap)
    return StreamingResponse(chain([first], pieces), media_type=_MEDIA_TYPES[kind], background=tidy)


async def speech(request: Request) -> Response:
    fields = await read_json(request)
    text, speed = require_words(_text(fields, "input")), fields.get("speed")
    if len(text) > MAX_INPUT_CHARS:
        raise _invalid("input", f"at most {MAX_INPUT_CHARS} characters")
    if speed is not None and (type(speed) not in (int, float) or not 0.25 <= speed <= 4):
        raise _invalid("speed", "a number from 0.25 to 4")
    if fields.get("instructions"):
        raise VocalError("These voices can't follow `instructions`.", "Leave them out.")
    _text(fields, "stream_format", "audio", ["audio"])
    kind = _text(fields, "response_format", "mp3", list(_MEDIA_TYPES))
    voice = (
        _text(fields["voice"], "id")
        if isinstance(fields.get("voice"), dict)
        else _text(fields, "voice", "default")
    )
    pool: Pool = request.app.state.pool
    synthesizer = await run_in_threadpool(pool.synthesizer, _text(fields, "model", "default"), voice, speed)
    response = await audio_response(synthesizer.stream(text), kind)
    if notice := getattr(synthesizer, "notice", None):
        response.headers[NOTICE_HEADER] = quote(notice)
    return response


def _transcript_response(
    transcript: Transcript, duration_s: float | None, kind: str, has_words: bool
) -> Response:
    if kind in ("text", "srt", "vtt"):
        text = {"srt": subtitles.srt, "vtt": subtitles.vtt}.get(kind, lambda whole: whole.text + "\n")
        return PlainTextResponse(text(transcript))
    if kind == "json":
        return JSONResponse({"text": transcript.text})
    segments = [
        {"id": number, "start": part.start_s, "end": part.end_s, "text": part.text}
        for number, part in enumerate(transcript.segments)
    ]
    details: dict[str, Any] = {
        "task": "transcribe",
        "language": transcript.language or "",
        "duration": duration_s,
    }
    details |= {"words": [*map(subtitles.as_json, transcript.words)]} if has_words else {}
    return JSONResponse({"text": transcript.text, "segments": segments} | details)


async def transcriptions(request: Request) -> Response:
    pool: Pool = request.app.state.pool
    async with request.form(max_files=1, max_fields=1100) as form:
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise _invalid("file", "a recording, as multipart form data")
        kind = _text(form, "response_format", "json", _TEXT_FORMATS)
        _text(form, "stream", "false", ["false"])
        word_times = "word" in form.getlist("timestamp_granularities[]")
        if word_times and kind != "verbose_json":
            raise _invalid("response_format", "verbose_json, which alone has room for the words' times")
        hints = [*map(str, form.getlist("keywords[]")), *_text(form, "prompt", "").split(",")]
        terms = [term for hint in hints if (term := hint.strip().rstrip("."))]
        timestamps = kind not in ("json", "text")

        def work() -> Response:
            model, language = _text(form, "model", "default"), _text(form, "language", "") or None
            transcriber = changeover.now(pool.transcriber(model, language))
            # A turn sends one utterance that its own VAD has already found.
            if request.url.path.startswith("/turn/"):
                samples = files.read(upload.file, limit_s=MAX_UTTERANCE_S)
                call = Call.read(_text(form, "call", "{}"))
                try:
                    with until_stale(hung_up.done):
                        return JSONResponse(asdict(call.on(transcriber, samples)))
                except CancelledError:
                    return Response(status_code=_HUNG_UP)
            with files.Recording(upload.file, limit_s=MAX_UPLOAD_S) as recording:
                transcript = longform.transcribe(
                    recording, transcriber, terms, timestamps=timestamps, word_times=word_times
                )
            return _transcript_response(transcript, recording.duration_s, kind, word_times)

        # The body has been read, so all that can still come is word that the client has gone.
        hung_up = asyncio.ensure_future(request.receive())
        try:
            return await run_in_threadpool(work)
        finally:
            hung_up.cancel()


def list_models(request: Request) -> Response:
    names = request.app.state.pool.models()
    entries = [{"id": name, "object": "model", "created": 0, "owned_by": "vocal"} for name in names]
    return JSONResponse({"object": "list", "data": entries})


def list_voices(request: Request) -> Response:
    return JSONResponse({"voices": [voice.id for voice in request.app.state.pool.voices()]})


async def health(request: Request) -> Response:
    pool: Pool = request.app.state.pool
    return JSONResponse({"version": __version__, "warm": pool.warm, "models": pool.loaded()})


def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}.", "See references/service.md for the routes.")
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return refusal(507, f"The service can't store the request: {error.strerror}.", "Free some space.")
    if not isinstance(error, VocalError) and (short := shortage.of_memory(error)):
        error = short
    if not isinstance(error, VocalError):
        return refusal(500, f"The service failed with {type(error).__name__}.", "See `vocal logs`.")
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    log.warning("%s answered %d: %s", request.url.path, status, error.message)
    return refusal(status, error.message, error.fix)


def create(pool: Pool, more_routes: Sequence[BaseRoute] = ()) -> Starlette:
    """The routes, without the Guard. `more_routes` come first, so they can replace one."""
    routes = [
        *more_routes,
        Route("/v1/audio/speech", speech, methods=["POST"]),
        Route("/v1/audio/transcriptions", transcriptions, methods=["POST"]),
        Route("/turn/audio/transcriptions", transcriptions, methods=["POST"]),
        Route("/v1/audio/voices", list_voices),
        Route("/v1/models", list_models),
        Route("/health", health),
    ]
    app = Starlette(
        routes=routes, exception_handlers=dict.fromkeys((VocalError, HTTPException, Exception), _on_error)
    )
    app.state.pool = pool
    return app
