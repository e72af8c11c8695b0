"""The console's routes in this process, with no server."""

import json

from starlette.testclient import TestClient

from support.voice import script
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.cli import runner
from vocal.cli.setup import doctor
from vocal.console import app
from vocal.providers.base import Transcript, Word

HERE = "127.0.0.1:8765"
TOKEN = "the-right-one"
SOCKET = f"ws://{HERE}/api/turn"


def connect(token=TOKEN):
    """A client that presents `token`."""
    guarded = app.create(None, TOKEN, runner.explain, doctor.checks_for)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return TestClient(guarded, base_url=f"http://{HERE}", headers=headers)


def wav(*parts):
    return files.wav_bytes(Audio(script(*parts), 16_000))


def upload(client, route, data, name="clip.wav", **changes):
    return client.post(f"/api/{route}", files={"file": (name, data)}, data={"settings": json.dumps(changes)})


class Scripted:
    """Takes the recogniser's place where a test is about the console's own behaviour."""

    model_id = "scripted"
    load = check = None

    def __init__(self, answer, doubted=()):
        self.answer, self.doubted = answer, doubted

    def transcribe(self, samples, *, terms=(), timestamps=False):
        texts = enumerate(self.answer().split())
        words = [Word(text, at / 4, (at + 1) / 4, 0.2 if text in self.doubted else 0.9) for at, text in texts]
        return Transcript("").with_words(words)
