"""A benchmark job that a worker process can import, and whose warm requests never end."""

import threading


class StuckJob:
    def __init__(self, closed):
        self._closed = closed

    def load(self):
        return {}

    def measure(self, request):
        if request.repetition:
            threading.Event().wait()
        return {}

    def close(self):
        self._closed.touch()
