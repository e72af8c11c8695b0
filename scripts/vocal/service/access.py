"""The service's rules for the guard, and its form of an error."""

from starlette.responses import JSONResponse, Response

from vocal.web.guard import MAX_BODY_BYTES, Rules

MAX_REQUESTS = 16
SOCKET_PATH, _MAX_MESSAGE_BYTES = "/v1/realtime", 2_000_000
_HEADERS = {429: {"Retry-After": "1"}}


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


RULES = Rules(
    "Call the service from a program, with its token as a bearer token.",
    any_host=True,
    limit_bytes=lambda path: _MAX_MESSAGE_BYTES if path == SOCKET_PATH else MAX_BODY_BYTES,
    max_posts=MAX_REQUESTS,
    refusal=refusal,
)
