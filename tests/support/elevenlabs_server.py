"""ElevenLabs' documented protocol on loopback, with the local engines behind it.

    with ElevenLabsServer() as server:
        ...  # run with `server.environment` set
        server.fail("tts", refusal(401, "quota_exceeded"))
        assert server.seen("tts")[0]["text"] == "Hello."

The routes are user, voices, tts, stt, realtime, design, save, clone and delete. It refuses what the
service is documented or reported to refuse, and any field that it does not know.
"""

import asyncio
import base64
import io
import os
import re
import threading

from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from support.loopback import BREAK, HANG, STALL, LoopbackServer, Refused
from vocal.audio import files
from vocal.audio.samples import count, from_pcm16, peak, resampled, to_pcm16
from vocal.providers import registry
from vocal.settings import Settings

KEY = "loopback-elevenlabs-key-for-tests"
GEORGE = "JBFqnCBsd6RMkjVDRZzb"
TTS_LIMITS = {
    "eleven_flash_v2_5": 40_000,
    "eleven_flash_v2": 30_000,
    "eleven_multilingual_v2": 10_000,
    "eleven_v3": 5_000,
    "eleven_v4": 10_000,
}
_TTS_FIELDS = {"text", "model_id", "voice_settings", "seed", "language_code", "previous_text", "next_text"}
_STT_FIELDS = {"model_id", "file", "language_code", "tag_audio_events", "timestamps_granularity", "keyterms"}
_STT_FIELDS |= {"file_format", "no_verbatim", "webhook_metadata", "entity_detection", "entity_redaction"}


def voice(name, category="premade", voice_id=None):
    """An entry for `server.voices`."""
    labels = {"accent": "american", "age": "young"}
    return {
        "voice_id": voice_id or os.urandom(10).hex(),
        "name": name,
        "category": category,
        "labels": labels,
    }


def refusal(status, code, message="Refused.", *, headers=None, newer=False):
    """An error in the older shape, or in the newer one, whose `code` and `status` can differ."""
    detail = {"status": code, "message": message}
    if newer:
        detail |= {"type": "api_error", "code": code, "status": "error", "request_id": "1"}
    return JSONResponse({"detail": detail}, status, headers)


def _require(condition, message):
    if not condition:
        raise Refused(
            JSONResponse({"detail": [{"loc": ["body"], "msg": message, "type": "value_error"}]}, 422)
        )


class ElevenLabsServer(LoopbackServer):
    def __init__(self, synthesizer=None, transcriber=None):
        """Pass the engines to share ones that are already loaded."""
        self.synthesizer = synthesizer or registry.synthesizer(Settings())
        self.transcriber = transcriber or registry.transcriber(Settings())
        self._engines = threading.Lock()
        super().__init__()

    def reset(self):
        super().reset()
        self.voices = [
            voice("Sarah - Mature, Reassuring, Confident", voice_id="EXAVITQu4vr4xnSDxMaL"),
            voice("George - Warm, Captivating Storyteller", voice_id=GEORGE),
        ]
        self._previews = set()

    @property
    def environment(self):
        return {"ELEVENLABS_API_KEY": KEY, "ELEVENLABS_BASE_URL": self.url}

    def routes(self):
        return [
            Route("/v1/user", self._user),
            Route("/v2/voices", self._voices),
            Route("/v1/text-to-speech/{voice_id}/stream", self._tts, methods=["POST"]),
            Route("/v1/speech-to-text", self._stt, methods=["POST"]),
            WebSocketRoute("/v1/speech-to-text/realtime", self._realtime),
            Route("/v1/text-to-voice/design", self._design, methods=["POST"]),
            Route("/v1/text-to-voice", self._save, methods=["POST"]),
            Route("/v1/voices/add", self._clone, methods=["POST"]),
            Route("/v1/voices/{voice_id}", self._delete, methods=["DELETE"]),
        ]

    async def _admit(self, route, request):
        fields = dict(request.query_params) | request.path_params
        kind = request.headers.get("content-type", "")
        if kind.startswith("multipart/"):
            async with request.form() as form:
                for name, value in form.items():
                    fields[name] = value if isinstance(value, str) else await value.read()
                if "keyterms" in form:
                    fields["keyterms"] = form.getlist("keyterms")
        elif await request.body():
            fields |= await request.json()
        fault = await self.arrive(route, request, fields)
        if request.headers.get("xi-api-key") != KEY:
            raise Refused(refusal(401, "invalid_api_key", "Invalid API key"))
        return fields, fault

    def _find(self, voice_id):
        for entry in self.voices:
            if entry["voice_id"] == voice_id:
                return entry
        raise Refused(refusal(404, "voice_not_found", f"A voice with the voice_id {voice_id} was not found."))

    def _speak(self, text, rate_hz):
        blocks = resampled(self.synthesizer.stream(text), rate_hz)
        while True:
            with self._engines:
                if (samples := next(blocks, None)) is None:
                    return
            # Cut in mid-sample, as networks do.
            yield from (to_pcm16(samples)[:4801], to_pcm16(samples)[4801:])

    def _hear(self, samples, terms):
        with self._engines:
            return self.transcriber.transcribe(samples, terms=terms).text if peak(samples) > 0.003 else ""

    async def _user(self, request):
        await self._admit("user", request)
        return JSONResponse({"user_id": "1", "subscription": {"tier": "creator"}})

    async def _voices(self, request):
        fields, _ = await self._admit("voices", request)
        size, start = int(fields.get("page_size", 10)), int(fields.get("next_page_token", 0))
        _require(size <= 100, "page_size must be at most 100")
        more = start + size < len(self.voices)
        page = {
            "voices": self.voices[start : start + size],
            "has_more": more,
            "total_count": len(self.voices),
        }
        return JSONResponse(page | {"next_page_token": str(start + size) if more else None})

    async def _tts(self, request):
        fields, fault = await self._admit("tts", request)
        _require(fields.keys() <= _TTS_FIELDS | {"voice_id", "output_format"}, "unknown field")
        _require(fields.get("text", "").strip(), "text is required")
        _require(0 <= (fields.get("seed") or 0) < 2**32, "seed is out of range")
        _require(re.fullmatch("[a-z]{2}", fields.get("language_code") or "en"), "language_code is not valid")
        self._find(fields["voice_id"])
        model = fields.get("model_id")
        if model not in TTS_LIMITS:
            return refusal(400, "model_not_found", f"A model with model ID {model} does not exist.")
        if len(fields["text"]) > TTS_LIMITS[model]:
            return refusal(400, "max_character_limit_exceeded", "The text is too long.")
        if model == "eleven_v3" and (fields.get("previous_text") or fields.get("next_text")):
            return refusal(400, "unsupported_model", "previous_text and next_text are not yet supported.")
        pcm = re.fullmatch("pcm_(8000|16000|22050|24000|32000)", fields.get("output_format", ""))
        if not pcm:
            return refusal(403, "output_format_not_allowed", "This plan does not have that format.")
        clauses = self._speak(fields["text"], int(pcm[1]))
        if fault:
            return self.streamed(await asyncio.to_thread(b"".join, clauses), "audio/pcm", fault)
        return StreamingResponse(clauses, media_type="audio/pcm")

    async def _stt(self, request):
        fields, _ = await self._admit("stt", request)
        terms = fields.get("keyterms", [])
        _require(fields.keys() <= _STT_FIELDS, "unknown field")
        _require(fields.get("model_id") in ("scribe_v1", "scribe_v2", "scribe_v3"), "model_id is not valid")
        _require(re.fullmatch("[a-z]{2,3}", fields.get("language_code", "en")), "language_code is not valid")
        _require(len(terms) <= 1000, "too many keyterms")
        for term in terms:
            words = re.findall(r"[^\W_]+", term)
            _require(len(term) <= 50 and len(words) <= 5 and not set(term) & set("<>{}[]\\"), "bad keyterm")
        raw = fields.get("file_format") == "pcm_s16le_16"
        samples = from_pcm16(fields["file"]) if raw else files.read(io.BytesIO(fields["file"]))
        if len(samples) < count(0.1):
            return refusal(400, "audio_too_short", "Audio is too short.")
        tokens = [(word, "word") for word in (await asyncio.to_thread(self._hear, samples, terms)).split()]
        if fields.get("tag_audio_events", "true") == "true":
            tokens.append(("(typing)", "audio_event"))
        step_s, words = len(samples) / count(1) / max(len(tokens), 1), []
        for index, (text, kind) in enumerate(tokens):
            start_s, end_s = index * step_s, (index + 1) * step_s
            words.append({"text": text, "start": start_s, "end": end_s, "type": kind, "logprob": 0})
            words.append({"text": " ", "start": end_s, "end": end_s, "type": "spacing", "logprob": 0})
        if fields.get("timestamps_granularity") == "none":
            words = [word | {"start": None, "end": None} for word in words]
        text = " ".join(text for text, _ in tokens)
        return JSONResponse(
            {"text": text, "language_code": "eng", "language_probability": 1, "words": words[:-1]}
        )

    async def _realtime(self, socket):
        """A fault here is a Response to the handshake, or what the first commit gets in place of its
        transcript: STALL, BREAK or the message_type of a failure."""
        terms = socket.query_params.getlist("keyterms")
        fields = dict(socket.query_params) | {"keyterms": terms, "commits_s": []}
        fault = self.record("realtime", socket, fields)
        if isinstance(fault, Response):
            return await socket.send_denial_response(fault)
        await socket.accept()

        async def end(kind, why):
            await socket.send_json({"message_type": kind, "error": why})
            await socket.close(1000, kind)

        if socket.headers.get("xi-api-key") != KEY:
            return await end("auth_error", "You must be authenticated to use this endpoint.")
        if (
            fields.get("model_id") not in ("scribe_v2_realtime", "scribe_v3_live")
            or (fields.get("audio_format"), fields.get("commit_strategy")) != ("pcm_16000", "manual")
            or not re.fullmatch("[a-z]{2,3}", fields.get("language_code", "en"))
            or len(terms) > 50
            or any(len(term) > 20 for term in terms)
        ):
            return await end("invalid_request", "A parameter is not valid.")
        await socket.send_json({"message_type": "session_started", "session_id": "1", "config": {}})
        await socket.send_json({"message_type": "a_type_from_the_future"})
        pcm = b""
        try:
            while True:
                frame = await socket.receive_json()
                if (frame["message_type"], frame["sample_rate"]) != ("input_audio_chunk", 16_000):
                    return await end("input_error", "The message is not valid.")
                chunk = base64.b64decode(frame["audio_base_64"], validate=True)
                pcm += chunk
                if len(chunk) > 5 * 32_000:
                    return await end("chunk_size_exceeded", "The chunk is too large.")
                # The service commits by itself once this much audio has built up.
                if not frame["commit"] and len(pcm) < 36 * 32_000:
                    await socket.send_json({"message_type": "partial_transcript", "text": "so far"})
                    continue
                if len(pcm) < 0.3 * 32_000:
                    return await end("commit_throttled", "You need at least 0.3s of uncommitted audio.")
                if fault in (STALL, HANG):
                    continue
                if fault:
                    return await (socket.close(1011) if fault == BREAK else end(fault, "It failed."))
                fields["commits_s"].append(len(pcm) / 32_000)
                text, pcm = await asyncio.to_thread(self._hear, from_pcm16(pcm), terms), b""
                await socket.send_json({"message_type": "committed_transcript", "text": text})
        except WebSocketDisconnect:
            return None

    async def _design(self, request):
        fields, _ = await self._admit("design", request)
        _require(
            20 <= len(fields["voice_description"]) <= 1000, "voice_description must be 20 to 1000 characters"
        )
        _require(
            fields.get("auto_generate_text") or 100 <= len(fields.get("text", "")) <= 1000, "text length"
        )
        _require(0 <= (fields.get("seed") or 0) < 2**31, "seed is out of range")
        names = [os.urandom(10).hex() for _ in range(3)]
        self._previews.update(names)
        preview = {"audio_base_64": "", "media_type": "audio/mpeg", "duration_secs": 0}
        return JSONResponse(
            {"previews": [preview | {"generated_voice_id": name} for name in names], "text": ""}
        )

    async def _save(self, request):
        fields, _ = await self._admit("save", request)
        _require(fields["generated_voice_id"] in self._previews, "no such preview")
        _require(
            20 <= len(fields["voice_description"]) <= 1000, "voice_description must be 20 to 1000 characters"
        )
        self.voices.append(voice(fields["voice_name"], "generated"))
        return JSONResponse(self.voices[-1])

    async def _clone(self, request):
        fields, _ = await self._admit("clone", request)
        _require(len(fields["files"]) <= 11_000_000, "a file may be 11 MB at most")
        _require(peak(files.read(io.BytesIO(fields["files"]))) > 0, "the recording is silent")
        self.voices.append(voice(fields["name"], "cloned"))
        return JSONResponse({"voice_id": self.voices[-1]["voice_id"], "requires_verification": False})

    async def _delete(self, request):
        fields, _ = await self._admit("delete", request)
        self.voices.remove(self._find(fields["voice_id"]))
        return JSONResponse({"status": "ok"})
