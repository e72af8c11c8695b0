"""A console whose speech server and model hub are on loopback, for the tests of the page's logic.

They run in Chromium alone. What can differ between browsers is in test_web_console_playwright.py.
"""

import asyncio
import shutil
import threading
from types import SimpleNamespace

import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from support import browsers, needs
from support.console import running
from support.elevenlabs_server import voice
from support.loopback import LoopbackServer
from support.quick_engines import tone
from support.voice import script
from vocal.audio import files
from vocal.audio.samples import Audio, to_pcm16
from vocal.providers import catalogue, models, voice_encoder
from vocal.settings import Settings

MEGABYTE = bytes(10**6)
VOICE = voice("Harriet")


class Servers(LoopbackServer):
    """An OpenAI-compatible server that hums and hears one sentence, and a hub with one slow model."""

    def reset(self):
        super().reset()
        self.download_stopped = threading.Event()
        self.hanging = set()

    def routes(self):
        return [
            Route("/v1/audio/speech", self._speech, methods=["POST"]),
            Route("/v1/audio/transcriptions", self._transcription, methods=["POST"]),
            Route("/v1/audio/voices", lambda request: JSONResponse({"voices": ["alloy", "echo"]})),
            Route("/v2/voices", lambda request: JSONResponse({"voices": [VOICE], "has_more": False})),
            Route("/{owner}/{name}/resolve/{path:path}", self._file),
        ]

    async def _speech(self, request):
        await self.arrive("tts", request, await request.json())
        return Response(to_pcm16(tone(20, 24_000)), media_type="audio/pcm")

    async def _transcription(self, request):
        async with request.form() as form:
            fields = {"prompt": form.get("prompt", "")}
        (hanging := self.hanging).add(mark := object())
        try:
            await self.arrive("stt", request, fields)
        finally:
            hanging.remove(mark)
        text = "The build is broken."
        return JSONResponse({"text": text, "segments": [{"start": 0, "end": 1, "text": text}]})

    async def _file(self, request):
        await self.arrive("hub", request, request.path_params)
        if request.path_params["name"] != "whisper-small":
            return Response(status_code=404, headers={"X-Error-Code": "EntryNotFound"})
        headers = {"X-Repo-Commit": "a" * 40, "ETag": f'"{"b" * 64}"', "Content-Length": str(970 * 10**6)}

        async def slowly():
            try:
                for _ in range(970):
                    yield MEGABYTE
                    await asyncio.sleep(0.1)
            finally:
                self.download_stopped.set()

        return StreamingResponse(slowly() if request.method == "GET" else iter(()), headers=headers)


@pytest.fixture(scope="package")
def recording(tmp_path_factory):
    """`recording("Hello.", 2)` is a WAV file of those words and seconds of silence."""
    folder = tmp_path_factory.mktemp("recordings")

    def made(*parts):
        path = folder / f"clip-{len(list(folder.iterdir()))}.wav"
        path.write_bytes(files.wav_bytes(Audio(script(*parts), 16_000)))
        return path

    return made


@pytest.fixture(scope="package")
def one_console(tmp_path_factory):
    home = tmp_path_factory.mktemp("console")
    # A cache of its own, so that what else this machine has downloaded makes no difference.
    (cache := home / "cache/vocal/models").mkdir(parents=True)
    for name in (*catalogue.needed(Settings()), voice_encoder.NAME):
        if not models.is_installed(name):
            catalogue.install(name)
        (cache / models.folder(name).name).symlink_to(models.folder(name))
    (home / "alsa.conf").write_text("pcm.absent { type hw card 99 }")
    # Users have mlx-audio only on a Mac. The tests' own environment has it on Linux too.
    (home / "sitecustomize.py").write_text("import sys\nsys.modules['mlx_audio'] = None\n")
    with Servers() as servers:
        environment = {
            "HOME": str(home),
            "VOCAL_DATA_DIR": str(home / "data"),
            "VOCAL_RUNTIME_DIR": str(home / "run"),
            "PYTHONPATH": str(home),
            "XDG_CACHE_HOME": str(home / "cache"),
            "HF_ENDPOINT": servers.url,
            "ELEVENLABS_BASE_URL": servers.url,
            "VOCAL_OPENAI_BASE_URL": f"{servers.url}/v1",
            "ALSA_CONFIG_PATH": str(home / "alsa.conf"),
        }
        with running(env=environment) as it:
            yield SimpleNamespace(url=it.url, home=home, servers=servers, environment=environment)


@pytest.fixture
def console(one_console):
    """With nothing saved. It has no speaker, no microphone and no key."""
    one_console.servers.reset()
    shutil.rmtree(one_console.home / "data", ignore_errors=True)
    (one_console.home / ".env").unlink(missing_ok=True)
    return one_console


@pytest.fixture(scope="package")
def browser(recording):
    speech = recording(0.4, "Can you open the second file?", 3)
    with browsers.opened("chromium", speech, needs.chromium()) as opened:
        yield opened


@pytest.fixture
def visit(browser, console):
    with browsers.Visits(browser, console.url) as visits:
        yield visits
