"""The console can spend credit and change preferences, so only its own page may drive it."""

import re

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from vocal.providers.remote import is_loopback
from vocal.service.guard import Rules

MAX_UPLOAD_BYTES = 100_000_000
MAX_JSON_BYTES = 1_000_000
_UPLOADS = ("/api/transcribe", "/api/replay")
_HOST = re.compile(r"\[([0-9a-f:]+)\](?::\d+)?|([^:]+)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str, fix: str) -> Response:
    return JSONResponse({"error": message, "fix": fix}, status)


def _is_local(host: str) -> bool:
    """Any port will do, as the near end of `ssh -L` has its own."""
    match = _HOST.fullmatch(host.lower())
    return bool(match and is_loopback(match[1] or match[2]))


def _stranger(request: HTTPConnection, has_token: bool) -> tuple[str, str] | None:
    headers, fix = request.headers, "Open the URL that it printed."
    host = headers.get("host", "")
    if not has_token and not _is_local(host):
        return "The console does not answer to that name.", fix
    # A link from another site may open the page. It may do nothing else.
    elsewhere = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    is_page = request.scope["path"] == "/"
    own_origins = (None, f"http://{host}", f"https://{host}")
    if (elsewhere and not is_page) or headers.get("origin") not in own_origins:
        return "Other web pages may not use the console.", fix
    return None


def _given_token(request: HTTPConnection) -> bytes | None:
    if request.scope["path"].startswith("/static/"):
        return None
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    return (request.query_params.get("token") or bearer).encode()


def rules(*, has_token: bool) -> Rules:
    """With no token, the console answers to loopback names alone."""
    return Rules(
        refusal,
        lambda request: _stranger(request, has_token),
        _given_token,
        "Open the URL that the console printed.",
        limit_bytes=lambda path: MAX_UPLOAD_BYTES if path in _UPLOADS else MAX_JSON_BYTES,
        headers=_HEADERS,
        closes_sockets=True,
    )
