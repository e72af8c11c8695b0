"""The mlx provider from any environment, through `tts_mlx.py --serve`, which keeps its model warm.

OpenAI's route can't carry a designed or cloned voice, nor say that a stream ended at the token cap, so
the two ends have a route of their own. Its answer is a run of frames.
"""

import dataclasses
import functools
import http.client
import json
import logging
import struct
import tempfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from vocal import launch, paths
from vocal.audio.samples import Audio
from vocal.errors import RemoteError, UnavailableError, UsageError, VocalError
from vocal.providers import mlx
from vocal.providers.base import Style, Synthesizer
from vocal.providers.mlx.base import RATE_HZ, QwenBase, TokenCapError
from vocal.providers.openai import Server
from vocal.service import control, record
from vocal.service.caller import Caller
from vocal.settings import Settings

log = logging.getLogger(__name__)
NAME = "mlx"
ROUTE = "/mlx/speech"
ORDER_PREFIX = "mlx-order-"
"""A request names a file in the private runtime folder. The token alone can't point the server at a path."""
FRAME = struct.Struct("<cI")
"""A kind and a length, followed by float32 samples for AUDIO and by JSON for the others."""
AUDIO, DONE, FAILED = b"A", b"D", b"F"
_START_S = 900.0
"""The first start installs mlx-audio."""
_STALL_S = 180.0
"""Loading a model, or waiting for another command's passage."""
_UNWANTED_IDLE_S = 30


def synthesizer(settings: Settings, style: Style) -> Synthesizer:
    """A server that is up is used even where the engine could run here: a second copy takes gigabytes."""
    found = record.read(NAME) if settings.use_service else None
    if found and control.fits(found):
        return Client(settings, style)
    if mlx.is_importable():
        return mlx.synthesizer(settings, style)
    mlx.require_platform()
    return Client(settings, style)


def stop() -> None:
    """Stop the server, if vocal started it."""
    if (found := record.read(NAME)) and found.background:
        control.stop(found, NAME)


class Client(QwenBase):
    _folder: Path | None = None
    _is_loaded = False

    @functools.cached_property
    def _caller(self) -> Caller:
        return Caller(self._command, NAME, timeout_s=_STALL_S, start_s=_START_S)

    def load(self) -> None:
        if not self._is_loaded:
            list(self.speak(""))

    def close(self) -> None:
        """With useService off, a server that was started for this command ends with it."""
        started = self._caller.started
        if not self.settings.use_service and started and started == record.read(NAME):
            stop()

    def speak(self, passage: str) -> Generator[Audio, None, None]:
        self._folder = self._folder or self.folder()  # Here, where the user can see a download.
        for is_last_try in (False, True):
            server, sounded = self._server(), False
            try:
                with ExitStack() as stack:
                    for audio in self._frames(self._ask(server, passage, stack)):
                        sounded = True
                        yield audio
                self._is_loaded = True
                return
            except RemoteError as error:
                self._caller.failed(error, patience_s=2)
                if sounded or is_last_try:
                    raise UnavailableError(f"The MLX server was lost: {error.message}", _see_log()) from error

    def _command(self) -> launch.Launch:
        log.info("Starting the MLX server. The first time, this installs mlx-audio.")
        words, variables = launch.script("tts_mlx.py", "--serve", "--background")
        idle_s = self.settings.service_idle_s if self.settings.use_service else _UNWANTED_IDLE_S
        return words, variables | {"VOCAL_SERVICE_IDLE": str(idle_s)}

    def _server(self) -> Server:
        if not (server := self._caller.connect()):
            raise UnavailableError("`tts_mlx.py --serve` is running another version of vocal.", "Restart it.")
        return server

    def _ask(self, server: Server, passage: str, stack: ExitStack) -> http.client.HTTPResponse:
        style = dataclasses.asdict(self.style)
        style["reference"] = self.style.reference and str(self.style.reference.absolute())
        order = {"text": passage, "folder": str(self._folder), "speaker": self.speaker(), "style": style}
        with tempfile.NamedTemporaryFile("w", prefix=ORDER_PREFIX, dir=paths.runtime_dir()) as file:
            json.dump(order, file)
            file.flush()
            body = json.dumps({"order": Path(file.name).name.removeprefix(ORDER_PREFIX)}).encode()
            return stack.enter_context(server.request(ROUTE, "application/json", body))

    def _frames(self, response: http.client.HTTPResponse) -> Generator[Audio, None, None]:
        while True:
            kind, length = FRAME.unpack(_exactly(response, FRAME.size))
            payload = _exactly(response, length)
            if kind == AUDIO:
                yield Audio(np.frombuffer(payload, np.float32), RATE_HZ)
            elif kind == DONE:
                self.peak_memory_mb = json.loads(payload)["peak_memory_mb"]
                return
            else:
                raise _error(**json.loads(payload))


def _exactly(response: http.client.HTTPResponse, length: int) -> bytes:
    if len(data := response.read(length)) < length:
        raise http.client.IncompleteRead(data)
    return data


def _error(kind: str, message: str, fix: str) -> VocalError:
    """The server's error, as the engine would have raised it in this process."""
    if kind == TokenCapError.__name__:
        return TokenCapError()
    known = {one.__name__: one for one in (UsageError, UnavailableError)}
    return known.get(kind, VocalError)(message, fix)


def _see_log() -> str:
    return f"Try again, and see {record.path(NAME, 'log')}."
