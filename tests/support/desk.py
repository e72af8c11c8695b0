"""The core on made-up events, with no sound, engine or clock. A minute of it takes a few milliseconds.

The recogniser is told what is being said, and the voice only notes its words. The real hooks run on
threads that take turns with the test, so nothing depends on timing.
"""

import dataclasses
import itertools
import queue
import threading
from collections import Counter, deque
from types import SimpleNamespace

from vocal.audio.frame import Frame
from vocal.audio.vad import FRAME
from vocal.hearing import who
from vocal.hearing.heard import Heard
from vocal.hearing.voice.matcher import Known, Match
from vocal.host.hooks import Hooks
from vocal.providers.base import Transcript, Word
from vocal.session.resident import rules_for
from vocal.settings import Settings
from vocal.text import fillers
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import meaning
from vocal.turn import requests as r
from vocal.turn.core import Core
from vocal.turn.result import Turn
from vocal.turn.stage import Phase

FRAME_S = 0.032
_CHAR_S = 0.04


class Job:
    """A request that may still be waiting for its answer."""

    def __init__(self, desk, confirms=True):
        self.desk, self.number, self.confirms = desk, next(desk.numbers), confirms
        self.is_done, self.value = False, None
        desk.jobs[self.number] = self

    def done(self):
        return self.is_done

    def told(self, message):
        if "event" not in message and not self.is_done:
            self.is_done, self.value = True, Turn(**message["turn"]) if "turn" in message else message
            if self.confirms is not None:
                self.desk.post(*[r.Confirm(self.number)] * self.confirms, r.HangUp(self.number))

    def hang_up(self):
        self.desk.post(r.HangUp(self.number))


class HookJob(Job):
    """It is also the hook's `Call`."""

    def __init__(self, desk, request):
        super().__init__(desk)
        self.request, self.is_gone = request, threading.Event()
        self._told, self._asked, self._is_waiting = queue.Queue(), queue.Queue(), False
        threading.Thread(target=self._run, daemon=True).start()
        self._resume()

    def _run(self):
        try:
            self.answer(self.desk.hooks.answer(self))
        finally:
            self._asked.put(None)

    def _resume(self):
        if request := self._asked.get(timeout=60):
            self._is_waiting = True
        else:
            self.is_gone.set()
        self.desk.post(request or r.HangUp(self.number))

    def ask(self, request, setup=None):
        self.desk.setups[self.number] = setup
        self._asked.put(request)
        return self._told.get()

    send = ask

    def answer(self, message):
        if not self.is_done:
            self.is_done, self.value = True, message["output"]

    def told(self, message):
        if self._is_waiting:
            self._is_waiting = False
            self._told.put(message)
            self._resume()


class Desk:
    def __init__(self, folder=".", *, lag_s=0.0, **settings):
        """`lag_s` is how long each transcript takes."""
        self.folder, self.settings, self.lag_s = folder, Settings(repo_vocabulary=False, **settings), lag_s
        self.rules = rules_for(self.settings)
        self.opening = e.Opening(self.rules, ("No signal.", "Unmute it.", 4), shares_room=True)
        self.core, self.now, self.slept_s = Core(self.opening), 100.0, 0.0
        self.log, self.commands, self.said, self.stored = [], [], [], {}
        self.numbers, self.jobs, self.setups = itertools.count(1), {}, {}
        self.subscribers, self._text, self._is_whole = [], "", True
        self.words, self.speak, self.is_sounding = "", None, False
        self.hooks, self.engines, self.loop = Hooks(self, {}), self, self
        self.folders = {}
        self._events, self._late, self._is_handling = deque(), deque(), False
        self._played_s, self._frames, self._kept, self._voiced = 0.0, 0, 0, deque()
        self._speech, self._utterance, self._last = [], None, []
        self.distances, self._is_matched = {}, False
        self.confidence, self.is_guest, self.places = 1.0, False, {}
        self.rival_distance = None
        """Of all speech, from the nearest other voice that has been heard."""

    # What the hooks ask of a resident session.

    @property
    def view(self):
        return self.core.view

    def transcriber(self, settings):
        return SimpleNamespace(provider=settings.stt_provider)

    def agent(self, key="main", project=None):
        """With no project it only looks the agent up, except that "main" joins by itself."""
        if project or (key == "main" and key not in self.core.agents):
            self.post(r.Join(0, key, project or "lighthouse"))
        return next((agent for agent in self.view.agents if agent[0] == key), None)

    # The loop's part.

    def post(self, *events):
        self._events += events
        if self._is_handling:
            return
        self._is_handling = True
        while self._events:
            commands = self.core.handle(event := self._events.popleft(), self.now)
            self.log.append((event, self.now, commands))
            for command in commands:
                self._carry_out(command)
                for subscriber in self.subscribers:
                    subscriber(command)
        self._is_handling = False

    def _later(self, event):
        self._late.append((self.now + self.lag_s, event)) if self.lag_s else self._events.append(event)

    def _heard(self, *, screens):
        """Each stretch of speech is a phrase."""
        frames = Counter(self._speech if screens else [*self._utterance, *self._speech])
        matches = [
            Match(
                length * FRAME_S, self.distances.get(voice, 1.0), self.rival_distance, is_guest=self.is_guest
            )
            for voice, length in frames.items()
        ]
        others = who.intruders(matches) if self._is_matched else []
        text = " ".join(text for at, (_, text) in enumerate(frames) if at not in others).strip()
        said = Transcript("").with_words([Word(word, 0, 0, self.confidence) for word in text.split()])
        if not matches or not self._is_matched:
            return Heard(said)
        parts = [one for at, one in enumerate(matches) if at not in others]
        speech_s = sum(part.speech_s for part in parts)
        user = sum(part.user * part.speech_s for part in parts) / speech_s
        places = tuple(tuple(self.places[voice]) for at, voice in enumerate(frames) if at in others)
        return Heard(said, dataclasses.replace(parts[0], speech_s=speech_s, user=user), tuple(parts), places)

    def _carry_out(self, command):
        if not isinstance(command, c.Keep):
            self.commands.append(command)
        match command:
            case c.Keep():
                self._voice = self._voiced.popleft()
                self._speech += [self._voice] * bool(self._voice)
                self._kept += FRAME
                if self._voice:
                    self.places.setdefault(self._voice, [self._kept - FRAME, 0])[1] = self._kept
            case c.Started():
                self._speech = [self._voice] * bool(self._voice)
            case c.Claimed(continues):
                self._utterance = self._last if continues else []
            case c.Transcribe(ticket, screens):
                heard = self._heard(screens=screens)
                self._later(e.Transcribed(ticket, heard, meaning.read(heard.transcript, self.rules.name)))
            case c.Ended():
                heard, self._last = self._heard(screens=False), [*self._utterance, *self._speech]
                text = "" if fillers.is_noise(heard.text) else heard.text
                self._later(e.Finished(text, text, heard=heard))
            case c.Recall(starts):
                missed = [one for one in self.of(c.LeftOut) if one.start in starts]
                text = " ".join(
                    words
                    for (_, words), (start, end) in self.places.items()
                    if any(one.start < end and start < one.end for one in missed)
                )
                self._later(e.Recalled(e.Finished(text, text)))
            case c.Speak(_, text):
                self.speak, self.is_sounding, self._played_s, self._sounded_at = command, False, 0.0, None
                self.said.append(text)
                self._text, self._is_whole = text, command.is_whole
            case c.SpeakMore(text, is_last):
                self._text, self._is_whole = f"{self._text} {text}".strip(), is_last
            case c.StopSpeaking():
                self.speak = None
            case c.Volume():
                self.is_sounding = command is not c.Volume.HELD
            case c.Room.TAKE:
                self._events.append(e.RoomTaken())
            case c.SetMicrophone():
                self._events.append(e.MicrophoneSet())
            case c.Store(entry):
                self.stored[entry.name] = entry
            case c.Erase(names):
                self.stored = {name: entry for name, entry in self.stored.items() if name not in names}
            case c.Tell(caller, message) if caller in self.jobs:
                self.jobs[caller].told(message)

    def frame(self, voice=None, level_db=-20.0, *, age_s=0.0, **details):
        """`voice` tells one stretch of speech from another, and has its words."""
        self.now += FRAME_S * (not age_s)
        self._voiced.append(voice)
        self.post(Frame(self.now - age_s, 0.9 if voice else 0.0, level_db if voice else -70.0, **details))
        while self._late and self._late[0][0] <= self.now:
            self.post(self._late.popleft()[1])
        if (speak := self.speak) and self.is_sounding:
            self._played_s, self._sounded_at = self._played_s + FRAME_S, self._sounded_at or self.now
            reached = int(self._played_s / _CHAR_S)
            is_all = reached >= len(self._text)
            reached = len(self._text) if is_all else max(self._text.rfind(" ", 0, reached + 1), 0)
            is_over = is_all and self._is_whole
            self.speak = None if is_over else speak
            self.post(e.Played(speak.number, reached, None, self._sounded_at, is_over))
        self._frames += 1
        if self._frames % 16 == 0:
            self.post(e.Tick(self.now - 100 + self.slept_s))

    # The user's part.

    def wait(self, seconds, **details):
        for _ in range(round(seconds / FRAME_S)):
            self.frame(**details)

    def know_voice(self):
        self._is_matched = True
        self.post(e.VoiceKnown(Known.USER))

    def say(self, words, then_s=0.7, for_s=1.0, distance=1.0, **details):
        """`distance` is that of the voice from the user's."""
        voice = next(self.numbers), words
        self.distances[voice] = distance
        for _ in range(round(for_s / FRAME_S)):
            self.frame(voice, **details)
        self.wait(then_s, age_s=details.get("age_s", 0.0))

    def until(self, condition, limit_s=60):
        began = self.now
        while not condition():
            assert self.now - began < limit_s, f"it never happened; said: {self.said}"
            self.frame()

    def until_listening(self):
        self.until(lambda: self.core.turns.floor.phase is Phase.LISTENING)

    def until_said(self, words):
        self.until(lambda: words in " ".join(self.said) and not self.speak)

    def result(self, job):
        self.until(job.done)
        return job.value

    def of(self, kind):
        return [command for command in self.commands if isinstance(command, kind)]

    # The agent's part.

    def ask(self, kind, *fields, confirms=True):
        job = Job(self, confirms)
        self.post(kind(job.number, *fields))
        return job

    def converse(self, words="", agent="main", *, confirms=True, listens=True, **rules):
        """`confirms` is False for a command that dies before it prints, and None for one that hangs."""
        self.agent(agent)
        chosen = dataclasses.replace(self.rules, **rules)
        return self.ask(r.Converse, agent, chosen, words, words, listens, confirms=confirms)

    def exchange(self, reply, answer, agent="main"):
        job = self.converse(reply, agent)
        self.until_listening()
        self.say(answer)
        return self.result(job)

    def hook(self, name, tool="Bash", key="main", agent_id=None, more=(), **given):
        """`more` has other fields of the event."""
        event = {"session_id": key, "cwd": str(self.folder), "tool_name": tool, "tool_input": given}
        event.update(more)
        return HookJob(self, {"hook": name, "event": event | ({"agent_id": agent_id} if agent_id else {})})
