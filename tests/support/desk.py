"""A whole session in this process, whose time passes only when the test lets it.

The VAD is real. The recogniser is told what is being said, and the voice only notes its words.
"""

import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from support.voice import spoken
from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join
from vocal.audio.speaker import Speaker
from vocal.audio.vad import FRAME
from vocal.host.hooks import Hooks
from vocal.providers.base import Transcript
from vocal.session.session import Order, Session
from vocal.settings import Settings
from vocal.turn.machine import Phase
from vocal_bench.virtual_room import hiss


class Caller:
    def __init__(self, request=None, confirms=True):
        self.request, self.confirms = request, confirms
        self.is_gone, self.turn = False, None

    def listening(self):
        pass

    def hand_over(self, turn, names):
        self.turn = turn
        return self.confirms


class _Recogniser:
    def __init__(self, desk, name):
        self._desk, self._name = desk, name

    def transcribe(self, samples, **_):
        self._desk.recognised.append((self._name, self._desk.words))
        return Transcript(self._desk.words)


class _Voice:
    def __init__(self, desk, settings):
        self._desk, self._rate = desk, settings.local_rate

    def stream(self, text):
        self._desk.said.append(text)
        self._desk.rate = self._rate
        yield Audio(np.full(count(0.04 * len(text)), 0.2, np.float32), SPEECH_RATE_HZ)


class Desk:
    """It is its own link and engines. Use it in a `with`."""

    live, duplex = False, True

    def __init__(self, folder, **settings):
        self.folder, self.settings = folder, Settings(repo_vocabulary=False, **settings)
        self.words, self.said, self.recognised, self.cues = "", [], [], []
        self.rate, self.loudest, self.is_dozing = None, 0.0, False
        self.speaker = Speaker(SPEECH_RATE_HZ)
        self.speaker.cue = self.cues.append
        self._air, self._pool, self._is_reading = queue.Queue(), ThreadPoolExecutor(8), False
        self.session = Session(self, self.settings, self)
        self.stage, self._hooks = self.session.stage, Hooks(self.session)
        self._loop = threading.Thread(target=self.session.run)

    def __enter__(self):
        self._loop.start()
        return self

    def __exit__(self, *_):
        self.stage.stop()
        self._loop.join()
        self._pool.shutdown()

    def synthesizer(self, settings):
        return _Voice(self, settings)

    def transcriber(self, settings):
        return _Recogniser(self, settings.stt_provider)

    def close_microphone(self):
        pass

    def doze(self, is_dozing):
        self.is_dozing = is_dozing

    def read(self):
        if self._is_reading:
            self._air.task_done()
        try:
            samples, self._is_reading = self._air.get(timeout=0.002), True
        except queue.Empty:
            self._is_reading = False
            return None
        self.loudest = max(self.loudest, float(self.speaker.pull(len(samples))[0].max()))
        return Block(samples, np.zeros_like(samples), time.monotonic())

    def _hear(self, samples):
        for at in range(0, len(samples), FRAME):
            self._air.put(samples[at : at + FRAME])
        while self._air.unfinished_tasks and self._loop.is_alive():
            time.sleep(0.001)

    def wait(self, seconds):
        self._hear(hiss(count(seconds)))

    def say(self, words, then_s=0.7, until_s=None):
        """`words` is all that the recogniser will have heard, so a continuation repeats its start."""
        self.words = words
        sound = spoken("Show me that one.")[: until_s and count(until_s)]
        self._hear(join([sound, np.zeros(count(then_s), np.float32)]) + hiss(len(sound) + count(then_s)))

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"it never happened; said: {self.said}"
            self.wait(0.032)
            time.sleep(0.002)

    def until_listening(self):
        self.until(lambda: self.stage.driver.machine.phase is Phase.LISTENING)

    def until_said(self, words):
        def is_said():
            with self.stage.lock:
                return words in " ".join(self.said) and not self.stage.driver.is_speaking

        self.until(is_said)

    def result(self, job):
        self.until(job.done)
        return job.result()

    def agent(self, key="main", project="lighthouse"):
        return self.session.join(key, project, str(self.folder), None)

    def converse(self, words="", agent=None, **options):
        caller = Caller(**options)
        order = Order(agent or self.agent(), self.settings, words, words)
        return self._pool.submit(lambda: self.session.converse(order, caller) or caller.turn)

    def exchange(self, reply, answer, agent=None):
        job = self.converse(reply, agent)
        self.until_listening()
        self.say(answer)
        return self.result(job)

    def hook(self, name, tool="Bash", key="main", agent_id=None, **given):
        event = {"session_id": key, "cwd": str(self.folder), "tool_name": tool, "tool_input": given}
        caller = Caller({"hook": name, "event": event | ({"agent_id": agent_id} if agent_id else {})})
        job = self._pool.submit(lambda: self._hooks.answer(caller)["output"])
        job.caller = caller
        return job
