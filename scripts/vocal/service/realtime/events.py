"""Reading what a client sends. Pure: whatever is not understood raises `EventError`."""

import base64
import json
import os
import re
from collections.abc import Collection
from typing import Any

from vocal.errors import VocalError

RATE_HZ = 24_000
MAX_TEXT_CHARS = 32_000
_MAX_ID_CHARS = 512
_HALF_PAIR = re.compile("[\ud800-\udfff]")
Json = dict[str, Any]


class EventError(VocalError):
    def __init__(self, message: str, fix: str, code: str = "invalid_value", param: str | None = None) -> None:
        super().__init__(message, fix)
        self.code = code
        self.param = param


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(10).hex()}"


def describe(error: Exception) -> Json:
    """The protocol's form of any failure."""
    if not isinstance(error, VocalError):
        error = VocalError(f"The service failed with {type(error).__name__}.", "See `vocal logs`.")
    return {
        "type": "invalid_request_error" if isinstance(error, EventError) else "server_error",
        "code": getattr(error, "code", None),
        "message": f"{error.message} {error.fix}",
        "param": getattr(error, "param", None),
    }


def invalid(param: str, wanted: str) -> EventError:
    return EventError(f"`{param}` is not valid.", f"Give {wanted}.", param=param)


def text(value: Any, param: str, limit_chars: int = MAX_TEXT_CHARS) -> str:
    if not isinstance(value, str) or len(value) > limit_chars or _HALF_PAIR.search(value):
        raise invalid(param, f"text of at most {limit_chars:,} characters")
    return value


def name(value: Any, param: str) -> str:
    return text(value, param, _MAX_ID_CHARS)


def number(value: Any, param: str, low: float, high: float) -> float:
    if type(value) not in (int, float) or not low <= value <= high:
        raise invalid(param, f"a number from {low:g} to {high:g}")
    return float(value)


def choice(value: Any, param: str, *choices: Any) -> Any:
    if not any(value == option and type(value) is type(option) for option in choices):
        raise invalid(param, " or ".join(map(json.dumps, choices)))
    return value


def table(value: Any, param: str, known: Collection[str]) -> Json:
    """An object that asks for nothing outside `known`. A null or empty value asks for nothing."""
    if not isinstance(value, dict):
        raise invalid(param, "an object")
    for key, given in value.items():
        if key not in known and given not in (None, [], {}):
            where = f"{param}.{key[:64]}"
            raise EventError(f"`{where}` is not supported.", "Leave it out.", "unknown_parameter", where)
    return value


def parse(message: str | bytes) -> Json:
    """An event whose `type` is text, as is its `event_id` if it has one."""
    try:
        event = json.loads(message)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise EventError("The message is not a JSON object.", "Send one event a message.", "invalid_json")
    if event.get("event_id") is not None:
        name(event["event_id"], "event_id")
    name(event.get("type"), "type")
    return event


def audio(value: Any) -> bytes:
    try:
        return base64.b64decode(value, validate=True)
    except (ValueError, TypeError):
        raise invalid("audio", "16-bit PCM in base64") from None


def message(value: Any) -> tuple[str, str, str]:
    """The id, role and text of an item that a client adds."""
    choice(value.get("type") if isinstance(value, dict) else None, "item.type", "message")
    item = table(value, "item", ("id", "type", "object", "status", "role", "content"))
    role = choice(item.get("role"), "item.role", "user", "assistant", "system")
    if not isinstance(parts := item.get("content"), list):
        raise invalid("item.content", "a list of parts")
    texts = []
    for part in parts:
        kind = part.get("type") if isinstance(part, dict) else None
        choice(kind, "item.content.type", "input_text", "output_text", "text")
        texts.append(text(part.get("text"), "item.content.text"))
    return name(item.get("id") or new_id("item"), "item.id"), role, text("\n".join(texts), "item.content")
