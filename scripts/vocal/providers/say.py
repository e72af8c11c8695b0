"""macOS `say`, rendered to samples so that playback, volume and interruption stay ours."""

import io
import os
import re
import signal
import subprocess
import threading
import wave
import weakref
from collections.abc import Generator
from contextlib import suppress

from vocal import system
from vocal.audio.samples import Audio, from_pcm16, peak, silence
from vocal.errors import UnavailableError, VocalError
from vocal.providers.base import Voice
from vocal.text.clauses import clauses
from vocal.text.lines import with_pauses

_RATE_HZ = 22_050
_TIMEOUT_S = 60
_SHORTEST_S = 0.05
_NOT_FOUND = 127
_TO_STDOUT = """
folder=$(mktemp -d) || exit
trap 'rm -rf "$folder"' EXIT
trap exit HUP INT PIPE TERM
"$@" -o "$folder/clause.wav" -f - >&2 || exit
[ ! -e "$folder/clause.wav" ] || cat "$folder/clause.wav"
"""
"""`say` writes only to a file. A shell holds that, so that it is removed even if vocal is killed."""
_LOCALE = re.compile(r"[a-z]{2,3}[_-][\w-]+")


def parse_voices(listing: str) -> list[Voice]:
    """Voices from `say -v ?`. Names hold spaces and brackets, and a long one leaves a single space."""
    voices = {}
    for line in listing.split("\n"):
        match line.partition("#")[0].rsplit(maxsplit=1):
            case [name, locale] if _LOCALE.fullmatch(locale):
                voices[name.strip()] = Voice(name.strip(), name.strip(), locale)
    return list(voices.values())


class _Process:
    """A `say` that has been started, and waits for its text on stdin. Dropping it ends it."""

    def __init__(self, arguments: list[str], script: str = 'exec "$@"') -> None:
        words = ["sh", "-c", script, "sh", *system.here.audio_context_prefix(), "say", *arguments]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
        self._end = weakref.finalize(self, _end, self._process)

    @property
    def is_waiting(self) -> bool:
        return self._process.poll() is None

    def output(self, text: str = "") -> bytes:
        try:
            output, errors = self._process.communicate(text.encode(errors="replace"), _TIMEOUT_S)
        except subprocess.TimeoutExpired as error:
            raise UnavailableError("`say` hung.", "Try again, or use --engine piper.") from error
        finally:
            self._end()
        if self._process.returncode == _NOT_FOUND:
            raise UnavailableError("`say` is missing: it comes with macOS.", "Use --engine piper.")
        if self._process.returncode:
            raise UnavailableError(
                f"`say` failed: {errors.decode(errors='replace').strip()}", "Try --engine piper."
            )
        return output


def _end(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)


class Say:
    def __init__(self, voice: str | None, rate_wpm: int | None) -> None:
        self._voice = voice
        self._rate_wpm = rate_wpm
        self._loaded = False
        self._next: _Process | None = None
        self._taking = threading.Lock()

    @property
    def model_id(self) -> str:
        return f"say/{self._voice or 'default'}"

    def load(self) -> None:
        """Find the voice first, since `say` falls back to its default without a word."""
        if self._voice and not self._loaded:
            wanted, names = self._voice.casefold(), [voice.name for voice in self.voices()]
            found = [name for name in names if name.casefold() == wanted]
            found += [name for name in names if name.casefold().startswith(f"{wanted} (")]
            if not found:
                raise VocalError(
                    f"This Mac has no voice named {self._voice}.",
                    "Pick one from `vocal speakers`, or add it in System Settings.",
                )
            self._voice, self._loaded = found[0], True

    def check(self) -> str:
        list(self.stream("Ready."))
        return f"say speaks with {self._voice or 'the system voice'}"

    def voices(self) -> list[Voice]:
        return parse_voices(_Process(["-v", "?"]).output().decode(errors="replace"))

    def stream(self, text: str) -> Generator[Audio, None, None]:
        self.load()
        for clause in clauses(with_pauses(text)):
            yield self._render(clause)

    def _start(self) -> _Process:
        options = ["-v", self._voice] if self._voice else []
        options += ["-r", str(self._rate_wpm)] if self._rate_wpm else []
        return _Process([*options, "--file-format=WAVE", f"--data-format=LEI16@{_RATE_HZ}"], _TO_STDOUT)

    def _render(self, clause: str) -> Audio:
        # `say` is slow to start, so the one for the next clause starts now, and is ready when that comes.
        with self._taking:
            process = self._next if self._next and self._next.is_waiting else self._start()
            self._next = self._start()
        # On stdin a leading dash is no option, and with single brackets nothing is a command.
        wav = process.output(re.sub(r"\[+", "[", clause))
        try:
            with wave.open(io.BytesIO(wav)) as file:
                audio = Audio(from_pcm16(file.readframes(file.getnframes())), file.getframerate())
        except (EOFError, wave.Error):
            audio = Audio(silence(0), _RATE_HZ)
        if audio.duration_s < _SHORTEST_S or not peak(audio.samples):
            raise UnavailableError(
                "`say` made no sound, as happens outside the desktop session.",
                "Run it from the Mac's desktop and not over SSH, or use --engine piper.",
            )
        return audio
