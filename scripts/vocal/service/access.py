"""The service's rules for the guard: programs that have its token, and no web page."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from vocal.service.guard import Rules

MAX_REQUESTS = 16
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def refusal(status: int, cause: str, fix: str) -> Response:
    """An error in OpenAI's shape, with its two halves also given apart."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {
        "message": f"{cause} {fix}",
        "type": kind,
        "param": None,
        "code": None,
        "cause": cause,
        "fix": fix,
    }
    return JSONResponse({"error": error}, status, _HEADERS.get(status))


def _stranger(request: HTTPConnection) -> tuple[str, str] | None:
    headers = request.headers
    if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
        return "Web pages may not use this service.", "Call it from a program."
    return None


def _given_token(request: HTTPConnection) -> bytes:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.encode("latin-1") if scheme == "Bearer" else b""


RULES = Rules(
    refusal, _stranger, _given_token, "Send the service's token as a bearer token.", max_posts=MAX_REQUESTS
)
