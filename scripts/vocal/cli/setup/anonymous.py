"""Takes out of a line whatever could tell who wrote it: keys, paths, names, and what they have set."""

import os
import pwd
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from vocal import environment, paths
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.settings.model import FIELDS
from vocal.text.secrets import redact

CHOICES = ("stt_provider", "tts_provider", "language", "local_tts_engine", "pace", "mlx_variant")
"""Settings whose text is one of vocal's own few, and so may be shown."""
_HARDWARE = re.compile(
    r"(?i)\d+|macbook|imac|mac|mini|pro|air|max|studio|display|airpods|earpods|iphone|beats|built|in|internal"
    r"|external|microphone|mic|speakers?|headphones?|headset|usb|bluetooth|hdmi|audio|analog|digital|webcam"
    r"|camera|input|output|device|aggregate|multi|virtual|blackhole|(sys)?default|pulse|pipewire|jack|hda|hw"
    r"|intel|pch|jabra|bose|sony|logitech|yeti|scarlett|shure|krisp|zoomaudiodevice|teams"
)
_OPEN_MODEL = re.compile(r"parakeet|off|auto|(openai/whisper-)?(tiny|base|small|medium|large)[\w.-]{0,9}")
_LEAST_SECRET_CHARS, _LEAST_NAME_CHARS = 8, 3


def device(name: str) -> str:
    """Only its words for hardware. Apple's are named after their owners, in any language."""
    kept = re.sub(r"[^\W_]+(['’]\w+)?", lambda word: word[0] if _HARDWARE.fullmatch(word[0]) else "…", name)
    return re.sub(r"…([ -]…)+", "…", kept)


def _own_settings(settings: Settings) -> dict[str, str]:
    found, usual = {settings.profile or "": "<profile>"}, Settings()
    for field in FIELDS.values():
        value = getattr(settings, field.name)
        if not isinstance(value, str) or field.name in CHOICES or value == getattr(usual, field.name):
            continue
        if not _OPEN_MODEL.fullmatch(value):
            parts = urlsplit(value) if field.name.endswith("_url") else None
            forms = (parts.netloc, parts.hostname or "") if parts else (Path(value).name, Path(value).stem)
            found |= dict.fromkeys((value, *forms), f"<{field.key}>")
    return found


def _keys(settings: Settings) -> list[str]:
    named = (settings.openai_key_variable, settings.llm_key_variable)
    found = [
        value
        for name, value in os.environ.items()
        if name in named or re.search("KEY|TOKEN|SECRET|PASSWORD", name.upper())
    ]
    with suppress(VocalError, OSError):
        found += environment.dotenv().values()
    return [key.strip() for key in found if len(key) >= _LEAST_SECRET_CHARS]


def _names() -> list[str]:
    machine = os.uname().nodename
    found = [Path.home().name, os.environ.get("USER", ""), machine, machine.partition(".")[0]]
    with suppress(KeyError):  # A container may run under an id with no account.
        account = pwd.getpwuid(os.getuid())
        found += [account.pw_name, *re.findall(r"\w+", account.pw_gecos)]
    return found


class Anonymous:
    """Call it with a line."""

    def __init__(self, settings: Settings, devices: Iterable[str]) -> None:
        self._keys = _keys(settings)
        folders = {
            paths.SKILL_DIR: "<vocal>",
            paths.data_dir(): "<data>",
            paths.cache_dir(): "<cache>",
            Path.home(): "~",
        }
        words = dict.fromkeys(_names(), "<name>") | _own_settings(settings)
        words |= {name: device(name) for name in devices}
        words |= {str(folder): label for folder, label in folders.items()}
        self._words = {old.lower(): new for old, new in words.items() if len(old) >= _LEAST_NAME_CHARS}
        longest_first = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)

    def __call__(self, line: str) -> str:
        for key in self._keys:
            line = line.replace(key, "<key>")
        line = self._pattern.sub(lambda found: self._words.get(found[0].lower(), "…"), line)
        # Any other path may hold a project's name. A folder's may have spaces, up to the next slash.
        line = re.sub(r"(?<![\w>/.])(~/(?!\.)|/)(?:[\w .'’<>-]+/)+[^\s,;:'\"`)]*(?<!\.)", "<path>", line)
        return redact(line)
