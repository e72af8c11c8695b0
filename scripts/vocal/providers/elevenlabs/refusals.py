"""Each way in which ElevenLabs says no, with its own message and fix."""

from typing import Any

from vocal.errors import RemoteError
from vocal.providers import remote

NAME = "ElevenLabs"
_KEYS = "Settings, API keys at elevenlabs.io"
_BAD_KEY = ("refused the key", f"Set ELEVENLABS_API_KEY to a current key from {_KEYS}.")
_QUOTA = (
    "says that your credits are spent",
    "Add credits, raise the key's own limit, wait for the renewal, or use the local provider.",
)
_PLAN = (
    "keeps this for paid plans",
    "Library voices, voice design and cloning need one. Choose a voice from --list-voices, upgrade, "
    "or use tts=local.",
)
_CONCURRENT = (
    "is already running as many requests as your plan allows",
    "Wait for the other programs that use this account, then try again.",
)
_BUSY = ("is too busy", "Try again in a moment.")
_REASONS = {
    "invalid_api_key": _BAD_KEY,
    "auth_error": _BAD_KEY,
    "quota_exceeded": _QUOTA,
    "insufficient_credits": _QUOTA,
    "missing_permissions": (
        "accepts the key, but the key lacks a permission",
        f"Grant it under {_KEYS}. A voice given by its id needs no permission to list voices.",
    ),
    "paid_plan_required": _PLAN,
    "payment_required": _PLAN,
    "voice_not_found": ("has no such voice in this account", "Choose one from --list-voices."),
    "voice_limit_reached": ("has no free voice slot in this account", "Delete a voice that you don't need."),
    "model_not_found": ("has no such model", "Check --model, or leave it out."),
    "max_character_limit_exceeded": ("finds the text too long for this model", "Choose another --model."),
    "concurrent_limit_exceeded": _CONCURRENT,
    "too_many_concurrent_requests": _CONCURRENT,
    "system_busy": _BUSY,
    "resource_exhausted": _BUSY,
    "queue_overflow": _BUSY,
    "rate_limited": ("is limiting the rate of your requests", "Try again in a moment."),
    "unaccepted_terms": (
        "needs you to accept Scribe's terms",
        "Accept them in the dashboard at elevenlabs.io.",
    ),
    "invalid_request": ("finds the request invalid", "Check the model and the language."),
}
_PASSING = {"error", "transcriber_error", "rate_limited", "resource_exhausted", "queue_overflow"}
_PASSING |= {"session_time_limit_exceeded", "insufficient_audio_activity", "commit_throttled"}
"""Failures of a live session that a new session may not meet."""
_LIVE_FAILURES = _PASSING | _REASONS.keys() | {"input_error", "chunk_size_exceeded"}


class Refusal(RemoteError):
    def __init__(self, reason: str, said: str, general: RemoteError | None = None) -> None:
        """`general` is what the HTTP status alone would have meant."""
        message, fix = _REASONS[reason]
        super().__init__(f"{NAME} {message}{said}.", fix)
        self.reason = reason
        if general and general.retryable and _REASONS[reason] != _QUOTA:
            self.retryable, self.retry_after_s = True, general.retry_after_s
            self.fix = general.fix if general.retry_after_s else fix
        self.status = general.status if general else None


def from_response(status: int, body: Any, retry_after: str | None, key: str) -> RemoteError:
    """The body is plain text, or has a `detail` that is text, a list of faults, or a reason and a message."""
    detail = body.get("detail") if isinstance(body, dict) else body
    reasons: list[Any] = []
    if isinstance(detail, list):
        detail = "; ".join(str(entry.get("msg")) for entry in detail if isinstance(entry, dict))
    elif isinstance(detail, dict):
        # Where the two differ, `status` is the more exact.
        reasons, detail = [detail.get("status"), detail.get("code")], detail.get("message")
    reasons.append({401: "invalid_api_key", 402: "payment_required", 422: "invalid_request"}.get(status))
    said = remote.quoted(detail, key)
    general = remote.refusal(NAME, status, said, retry_after)
    known = [reason for reason in reasons if isinstance(reason, str) and reason in _REASONS]
    return Refusal(known[0], said, general) if known else general


def from_event(event: dict[str, Any], key: str) -> RemoteError | None:
    """The failure that a message in a live session reports, if it reports one."""
    kind = str(event.get("message_type"))
    if kind not in _LIVE_FAILURES:
        return None
    said = remote.quoted(event.get("error"), key)
    other = RemoteError(f"{NAME} ended the live transcription with {kind}{said}.", "Try again.")
    error = Refusal(kind, said) if kind in _REASONS else other
    error.retryable = kind in _PASSING
    return error
