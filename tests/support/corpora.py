"""Small corpora, a speech server whose answers a test dictates, and `vocal` called in this process."""

import asyncio
import hashlib
import json

import numpy as np
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from support import voice
from support.loopback import LoopbackServer
from vocal.audio import files
from vocal.audio.samples import Audio, to_pcm16
from vocal.cli import runner
from vocal.cli.main import COMMANDS
from vocal.settings import profiles

SENTENCES = ("Open the second window.", "The garden is full of yellow flowers.")


def call(command, *words):
    """Run a `vocal` command. Its errors are raised, and its output is for capsys."""
    args = runner.parser_for(COMMANDS[command][0]).parse_args(map(str, words))
    vars(args).setdefault("profile", None)
    args.run(args)


def save_profiles(**tables):
    lines = [
        f"[profiles.{name}]\n"
        + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
        for name, table in tables.items()
    ]
    profiles.path().parent.mkdir(parents=True, exist_ok=True)
    profiles.path().write_text("".join(lines))


def noise(path, seconds, seed, rate_hz=16_000):
    samples = np.random.default_rng(seed).uniform(-0.9, 0.9, round(seconds * rate_hz)).astype(np.float32)
    files.write(path, [Audio(samples, rate_hz)])


def spoken(text):
    return Audio(voice.spoken(text), 16_000).at(24_000)


def write_manifest(folder, rows):
    """Each row gets the hash of its `audio`, unless it has one."""
    hashed = [
        row
        if "sha256" in row
        else row | {"sha256": hashlib.sha256((folder / row["audio"]).read_bytes()).hexdigest()}
        for row in rows
    ]
    (folder / "manifest.jsonl").write_text("".join(json.dumps(row) + "\n" for row in hashed))
    return folder / "manifest.jsonl"


def speech_corpus(folder, *fields):
    """SENTENCES in a real voice. `fields` replace those of each line."""
    rows = []
    for number, text in enumerate(SENTENCES):
        files.write(folder / f"{number}.wav", [spoken(text)])
        rows.append(
            {"id": f"c{number}", "audio": f"{number}.wav"} | (fields[number] if fields else {"text": text})
        )
    return write_manifest(folder, rows)


class ScriptedSpeech(LoopbackServer):
    """OpenAI's two speech routes. `heard` is the transcript for each model, and `speak` makes the audio."""

    def reset(self):
        super().reset()
        self.heard = {"whisper-1": SENTENCES[0]}
        self.speak = spoken
        self.together = None
        """An asyncio.Barrier that every transcription but the first waits at."""

    def profile(self, **keys):
        return {"sttProvider": "openai", "openaiBaseUrl": f"{self.url}/v1", **keys}

    def routes(self):
        return [
            Route("/v1/audio/transcriptions", self._stt, methods=["POST"]),
            Route("/v1/audio/speech", self._tts, methods=["POST"]),
        ]

    async def _stt(self, request):
        async with request.form() as form:
            model = form["model"]
        await self.arrive("stt", request, {"model": model})
        if self.together and len(self.seen("stt")) > 1:
            await asyncio.wait_for(self.together.wait(), 5)
        return JSONResponse({"text": self.heard[model]})

    async def _tts(self, request):
        fields = await request.json()
        await self.arrive("tts", request, fields)
        return Response(to_pcm16(self.speak(fields["input"]).samples), media_type="audio/pcm")


def column(document, label):
    """One candidate's figures in the side-by-side table."""
    return {row["measure"]: row[label] for row in document["tables"][0]["rows"]}
