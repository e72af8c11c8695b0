"""What to say for an event from Claude Code."""

import json
import re
import time
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path

from vocal.errors import VocalError
from vocal.host import narration
from vocal.session import client, room_lock
from vocal.text.clauses import has_words, sentence_end
from vocal.text.speakable import speakable
from vocal.vocabulary.repository import find_root

OPENING_CHARS = 280
"""About 20 seconds of speech."""
JUST_SAID_S = 300
_REPLY_CHARS = 200_000
_SAME_SHARE = 0.75


def words_for(payload: str, pronunciations: Mapping[str, str]) -> str:
    """Nothing for an event that is not announced."""
    event = _parse(payload)
    if _is_in_vocal_mode(event.get("session_id", "")):
        return ""
    if event.get("notification_type") == "permission_prompt":
        message = event.get("message", "")
        said = " ".join(opening(speakable(message, pronunciations))) or "Claude needs your permission."
    else:
        reply = event.get("last_assistant_message", "")[:_REPLY_CHARS]
        words = speakable(reply, pronunciations)
        sentences = opening(words)
        sentences += narration.shortened(
            _sentences(words[len(" ".join(sentences)) :]), "There is more on screen."
        )[0]
        last = room_lock.last_said()
        if last and time.time() - last[1] < JUST_SAID_S:
            sentences = [sentence for sentence in sentences if not _is_within(sentence, last[0])]
        said = " ".join(sentences)
    if not has_words(said):
        return ""
    project = _project(event.get("cwd", ""), pronunciations)
    return f"In {project}: {said}" if project else said


def _is_in_vocal_mode(key: str) -> bool:
    """Such an agent speaks for itself, and the session asks its permissions."""
    try:
        return bool(client.request("knows", key=key)["knows"])
    except VocalError:
        return False


def _parse(payload: str) -> dict[str, str]:
    try:
        event = json.loads(payload)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise VocalError("The hook's input is not a JSON object.", "Update Claude Code and vocal.")
    return {key: value for key, value in event.items() if isinstance(value, str)}


def _project(cwd: str, pronunciations: Mapping[str, str]) -> str:
    name = (find_root(Path(cwd)) or Path(cwd)).name if cwd else ""
    return speakable(f"`{name}`", pronunciations) if has_words(name) else ""


def opening(text: str, most_chars: int = OPENING_CHARS) -> list[str]:
    """The whole sentences that fit, or as many words as fit of a very long first one."""
    sentences, start = [], 0
    text += " "
    while end := sentence_end(text, start, most_chars + 1):
        sentences.append(text[start:end].strip())
        start = end
    if len(text) <= most_chars + 1 or start < most_chars // 7:
        rest = text[start : most_chars + 1]
        sentences.append((rest.rpartition(" ")[0] or rest).strip())
    return [sentence for sentence in sentences if sentence]


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+", text.strip()) if sentence]


def _is_within(sentence: str, said: str) -> bool:
    """Agents reword a little between what they say and what they write."""
    if sentence in said:
        return True
    words, spoken = (re.findall(r"\w+", text.lower()) for text in (sentence, said))
    blocks = SequenceMatcher(None, words, spoken, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _SAME_SHARE * len(words)
