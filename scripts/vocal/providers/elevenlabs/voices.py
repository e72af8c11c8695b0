"""The account's voices, and which of them a name means."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from vocal.errors import RemoteError, VocalError
from vocal.providers.base import Voice
from vocal.providers.elevenlabs.account import Account, options
from vocal.providers.elevenlabs.refusals import NAME, Refusal

GEORGE = Voice("JBFqnCBsd6RMkjVDRZzb", "George")
TEMPORARY_PREFIX = "vocal temporary "
_MAX_PAGES = 200
_DEFAULT_ORDER = ("premade", "generated", "cloned")
"""Library voices come after these, since free plans may list them and not use them."""


def looks_like_id(wanted: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9]{20}", wanted))


def _page(token: str | None, client: Any) -> tuple[list[Voice], str | None]:
    page = client.voices.search(page_size=100, next_page_token=token, request_options=options())
    found = []
    for entry in page.voices:
        detail = ", ".join(filter(None, [entry.category, *(entry.labels or {}).values()]))
        found.append(Voice(entry.voice_id, " ".join((entry.name or entry.voice_id).split()), detail))
    return found, page.next_page_token if page.has_more else None


def listed(account: Account) -> Iterator[Voice]:
    """Every voice, fetching each page only when it is reached."""
    token = None
    for _ in range(_MAX_PAGES):
        found, following = account.call(partial(_page, token))
        yield from found
        if not following:
            return
        if token == (token := following):
            break
    raise RemoteError(f"{NAME}'s list of voices does not end.", "Give the voice by its id.")


def _fold(name: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", " ".join(name.casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def match(wanted: str, voices: list[Voice]) -> Voice:
    """By id, then by name, then by a unique prefix or part. Stock names go on after " - "."""
    folded = _fold(wanted)
    names = [(voice, _fold(voice.name), _fold(voice.name).split(" - ")[0]) for voice in voices]
    for found in (
        [voice for voice in voices if voice.id == wanted],
        [voice for voice, name, _ in names if name == folded],
        [voice for voice, _, short in names if short == folded],
        [voice for voice, name, _ in names if name.startswith(folded)],
        [voice for voice, name, _ in names if folded in name],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(f"{voice.name} ({voice.id})" for voice in found[:8])
            raise VocalError(
                f"{len(found)} {NAME} voices match {wanted}: {some}.", "Give more of the name, or the id."
            )
    raise VocalError(
        f"Your {NAME} account has no voice named {wanted}.",
        "Pick one from `tts_elevenlabs.py --list-voices`.",
    )


def _rank(voice: Voice) -> int:
    category = voice.detail.split(",")[0]
    return _DEFAULT_ORDER.index(category) if category in _DEFAULT_ORDER else len(_DEFAULT_ORDER)


def default(account: Account, refused: Collection[str] = ()) -> Voice:
    """George if the account has him, else another of its voices. `refused` are the ids that have failed."""
    others = []
    try:
        for voice in listed(account):
            if voice.id == GEORGE.id and voice.id not in refused:
                return voice
            if not voice.name.startswith(TEMPORARY_PREFIX) and voice.id not in refused:
                others.append(voice)
    except Refusal as refusal:
        if refusal.reason != "missing_permissions":
            raise
        raise RemoteError(
            f"This {NAME} key may not list voices, so none can be chosen for you.",
            "Give a voice's id with --voice or elevenlabsVoice, or let the key read voices.",
        ) from None
    if not others:
        raise RemoteError(
            f"Your {NAME} account has no voices{' that its plan may use' * bool(refused)}.",
            "Add one at elevenlabs.io, where library and designed voices need a paid plan, or use tts=local.",
        )
    return min(others, key=lambda voice: (_rank(voice), _fold(voice.name).split(" - ")[0] != "george"))
