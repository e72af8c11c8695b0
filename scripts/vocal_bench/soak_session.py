"""Turns through kills, freezes, device changes and load. Nothing may be lost unreported, or come twice."""

import os
import random
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle
from typing import Any

import psutil

from vocal import progress
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, join, resampled, silence
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.service import record
from vocal.session import inbox, wire
from vocal_bench import scores
from vocal_bench.soak import ANSWERS, HANG_S, PROMPT, fault, report
from vocal_bench.turn.run import Run, sound_processes

MOST_MEMORY_MB = 1150
_REMARK, _START, _REST = (
    "Wait, use the other branch instead.",
    "Please remove the second folder.",
    "But keep the notes.",
)
_FAULTS_SHARE = 1 / 3
"""Of the run. One session then lives through the rest, so that its growth can be seen."""


def _sound_processes() -> list[psutil.Process]:
    found = wire.running()
    return sound_processes(found["pid"]) if found else []


class _Trial:
    def __init__(self, run: Run, text: str, sounds: dict[str, Samples], chance: random.Random) -> None:
        self._run, self._text, self._sounds, self._moment = run, text, sounds, chance.random()

    def _signal_session(self, number: int) -> None:
        if found := wire.running():
            os.kill(found["pid"], number)

    def _expect(self, result: dict[str, Any], text: str) -> str:
        errors = scores.word_errors(text, result["raw_text"])
        if errors.errors > errors.words / 3:
            raise fault(f'"{text}" came back as "{result["raw_text"]}", with no error.')
        return "heard"

    def _fetch(self, *arguments: str) -> dict[str, Any]:
        with self._run.turn(*arguments) as turn:
            return turn.result(HANG_S)

    def _heard_out(self, result: dict[str, Any], player: "subprocess.Popen[bytes]") -> dict[str, Any]:
        """A pause within a sentence can end a turn early. All of it must then come as a continuation."""
        if player.poll() is not None:
            return result
        player.wait()
        later = self._fetch("--max-wait=0.5")
        if later["text"] and (later["replaces"] != result["text"] or later["text"] == result["text"]):
            raise fault(f'"{later["text"]}" came after "{result["text"]}", and did not continue it.')
        return later if later["text"] else result

    def _until_waiting(self) -> None:
        deadline = time.monotonic() + HANG_S
        while not inbox.stored():
            if time.monotonic() > deadline:
                raise fault("What was said to the agent was not kept for it.")
            time.sleep(0.05)

    def close(self) -> str:
        """Any words that still come. It also speaks, so that the next trial does not continue this one."""
        return str(self._fetch("--say=Okay.", "--max-wait=0.2")["text"])

    def answer(self) -> str:
        with self._run.turn("--say", PROMPT) as turn:
            turn.wait_for_listening(HANG_S)
            with self._run.room.playing(self._sounds[self._text]) as player:
                return self._expect(self._heard_out(turn.result(HANG_S), player), self._text)

    def continuation(self) -> str:
        pause = silence(round((1.2 + 1.5 * self._moment) * SPEECH_RATE_HZ))
        sound = join([self._sounds[_START], pause, self._sounds[_REST]])
        with self._run.turn("--say", PROMPT) as turn:
            turn.wait_for_listening(HANG_S)
            with self._run.room.playing(sound) as player:
                turn.result(HANG_S)
                return self._expect(self._heard_out(self._fetch(), player), f"{_START} {_REST}")

    def remark(self, number: int | None = None) -> str:
        self._run.room.say(self._sounds[_REMARK])
        self._until_waiting()
        if number:
            self._signal_session(number)
        return self._expect(self._fetch("--say", PROMPT), _REMARK)

    def command_killed(self) -> str:
        with self._run.turn() as turn:
            turn.wait_for_listening(HANG_S)
            with self._run.room.playing(self._sounds[self._text]) as player:
                time.sleep(0.5 + self._moment)
                turn.process.kill()
                player.wait()
        self._until_waiting()
        return self._expect(self._fetch(), self._text)

    def struck_in_speech(self, number: int) -> str:
        sound = self._sounds[self._text]
        with self._run.turn("--max-wait=2") as turn:
            turn.wait_for_listening(HANG_S)
            with self._run.room.playing(sound):
                time.sleep(0.6 + self._moment)
                self._signal_session(number)
            notes = turn.result(HANG_S).get("notes", [])
        if not any(note.startswith("lost") for note in notes):
            raise fault("Words died with the session, and that was not reported.")
        return "reported"

    def devices_changed(self) -> str:
        self._run.room.plug_in(*(("headset", 44_100) if self._moment < 0.5 else ("dock", 48_000)))
        time.sleep(4 * self._moment)  # The session follows within this time, so it may be in mid-turn.
        return self.answer()

    def under_load(self) -> str:
        with self._run.room.busy():
            return self.answer()

    def sound_struck(self, number: int) -> str:
        for child in _sound_processes():
            child.send_signal(number)
        time.sleep(4 if number == signal.SIGSTOP else 0.5)
        return self.answer()

    def both_frozen(self) -> str:
        """As when a laptop's lid is closed on a waiting turn."""
        with self._run.turn("--max-wait=30") as turn:
            turn.wait_for_listening(HANG_S)
            for number, wait_s in ((signal.SIGSTOP, 10), (signal.SIGCONT, 0)):
                self._signal_session(number)
                turn.process.send_signal(number)
                time.sleep(wait_s)
            with self._run.room.playing(self._sounds[self._text]) as player:
                return self._expect(self._heard_out(turn.result(HANG_S), player), self._text)

    def killed_in_continuation(self) -> str:
        self.answer()
        return self.struck_in_speech(signal.SIGKILL)


_FAULTS: dict[str, Callable[[_Trial], str]] = {
    "session killed, words waiting": lambda trial: trial.remark(signal.SIGKILL),
    "session frozen in speech": lambda trial: trial.struck_in_speech(signal.SIGSTOP),
    "session killed in speech": lambda trial: trial.struck_in_speech(signal.SIGKILL),
    "session frozen, words waiting": lambda trial: trial.remark(signal.SIGSTOP),
    "session killed in a continuation": _Trial.killed_in_continuation,
}
_OTHERS: dict[str, Callable[[_Trial], str]] = {
    "an answer": _Trial.answer,
    "a continuation": _Trial.continuation,
    "a remark": _Trial.remark,
    "command killed in speech": _Trial.command_killed,
    "default devices changed": _Trial.devices_changed,
    "an answer beside a build": _Trial.under_load,
    "sound process killed": lambda trial: trial.sound_struck(signal.SIGKILL),
    "sound process frozen": lambda trial: trial.sound_struck(signal.SIGSTOP),
    "session and command frozen": _Trial.both_frozen,
}


def _kinds(faults_until: float) -> Iterator[str]:
    faults, others = cycle(_FAULTS), cycle(_OTHERS)
    while time.monotonic() < faults_until:
        yield from (next(faults), next(others))
    yield from others


def _usage() -> dict[str, float]:
    session, service = wire.running(), record.read()
    if not session or not service:
        return {}
    both = [psutil.Process(session["pid"]), psutil.Process(service.pid), *_sound_processes()]
    each_mb = [process.memory_info().rss / 1e6 for process in both]
    memory_mb = sum(each_mb)
    if memory_mb > MOST_MEMORY_MB:
        raise VocalError(f"The session and the service take {memory_mb:.0f} MB.", "Profile them.")
    return {
        "life": session["pid"],
        "memory_mb": memory_mb,
        "session_mb": each_mb[0],
        "service_mb": each_mb[1],
        "threads": sum(process.num_threads() for process in both),
        "descriptors": sum(process.num_fds() for process in both),
        "files": sum(1 for _ in wire.path("").iterdir()),
    }


def soak(run: Run, seconds: float, seed: int) -> None:
    voice, chance = registry.synthesizer(run.settings), random.Random(seed)
    sounds = {
        text: join(resampled(voice.stream(text), SPEECH_RATE_HZ))
        for text in (*ANSWERS, _REMARK, _START, _REST)
    }
    with run.session(), progress.task("Soaking", round(seconds)) as update:
        began = time.monotonic()
        try:
            for number, kind in zip(count(1), _kinds(began + _FAULTS_SHARE * seconds)):
                if time.monotonic() - began >= seconds:
                    break
                case, trial = f"{number}: {kind}", _Trial(run, chance.choice(ANSWERS), sounds, chance)
                with run.evidence.attempt("vocal", case):
                    if not wire.running():
                        run.start_session()
                    try:
                        ending = (_OTHERS | _FAULTS)[kind](trial)
                    finally:
                        again = trial.close()
                    if again:
                        raise fault(f'"{again}" came after the turn was over.')
                    run.evidence.record("vocal", case, cold=False, kind=kind, ending=ending, **_usage())
                update(round(time.monotonic() - began))
        finally:
            report(run, [*_OTHERS, *_FAULTS], "life", "The last session and the service")
