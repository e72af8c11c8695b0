"""macOS `say`, rendered to samples so that playback, volume and interruption stay ours."""

import re
import subprocess
import tempfile
import wave
from collections.abc import Generator
from pathlib import Path

from vocal import environment
from vocal.audio.samples import Audio, from_pcm16, peak, silence
from vocal.errors import UnavailableError, VocalError
from vocal.providers.base import Voice
from vocal.text.clauses import clauses

_RATE_HZ = 22_050
_TIMEOUT_S = 60
_SHORTEST_S = 0.05
_LOCALE = re.compile(r"[a-z]{2,3}[_-][\w-]+")


def parse_voices(listing: str) -> list[Voice]:
    """Voices from `say -v ?`. Names hold spaces and brackets, and a long one leaves a single space."""
    voices = {}
    for line in listing.split("\n"):
        match line.partition("#")[0].rsplit(maxsplit=1):
            case [name, locale] if _LOCALE.fullmatch(locale):
                voices[name.strip()] = Voice(name.strip(), name.strip(), locale)
    return list(voices.values())


def _say(arguments: list[str], text: str = "") -> str:
    command = [*environment.audio_context_prefix(), "say", *arguments]
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", errors="replace", timeout=_TIMEOUT_S
        )
    except FileNotFoundError as error:
        raise UnavailableError("`say` is missing: it comes with macOS.", "Use --engine piper.") from error
    except subprocess.TimeoutExpired as error:
        raise UnavailableError("`say` hung.", "Try again, or use --engine piper.") from error
    if done.returncode:
        raise UnavailableError(f"`say` failed: {done.stderr.strip()}", "Try --engine piper.")
    return done.stdout


class Say:
    def __init__(self, voice: str | None, rate_wpm: int | None) -> None:
        self._voice = voice
        self._rate_wpm = rate_wpm
        self._loaded = False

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
                    "Pick one from `tts_local.py --list-voices`, or add it in System Settings.",
                )
            self._voice, self._loaded = found[0], True

    def check(self) -> str:
        list(self.stream("Ready."))
        return f"say speaks with {self._voice or 'the system voice'}"

    def voices(self) -> list[Voice]:
        return parse_voices(_say(["-v", "?"]))

    def stream(self, text: str) -> Generator[Audio, None, None]:
        self.load()
        for clause in clauses(text):
            yield self._render(clause)

    def _render(self, clause: str) -> Audio:
        options = ["-v", self._voice] if self._voice else []
        options += ["-r", str(self._rate_wpm)] if self._rate_wpm else []
        options += ["--file-format=WAVE", f"--data-format=LEI16@{_RATE_HZ}"]
        with tempfile.TemporaryDirectory(prefix="vocal-") as folder:
            path = Path(folder) / "clause.wav"
            # On stdin a leading dash is no option, and with single brackets nothing is a command.
            _say([*options, "-o", str(path), "-f", "-"], re.sub(r"\[+", "[", clause))
            try:
                with wave.open(str(path)) as file:
                    audio = Audio(from_pcm16(file.readframes(file.getnframes())), file.getframerate())
            except (OSError, EOFError, wave.Error):
                audio = Audio(silence(0), _RATE_HZ)
        if audio.duration_s < _SHORTEST_S or not peak(audio.samples):
            raise UnavailableError(
                "`say` made no sound, as happens outside the desktop session.",
                "Run it from the Mac's desktop and not over SSH, or use --engine piper.",
            )
        return audio
