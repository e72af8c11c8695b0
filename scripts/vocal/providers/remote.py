"""The rules for every remote provider, and an HTTP client that is quick to import."""

import http.client
import ipaddress
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar
from urllib.parse import urlsplit

from vocal.errors import RemoteError, VocalError

T = TypeVar("T")
CONNECT_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 60.0
ATTEMPTS = 3
LONGEST_RETRY_WAIT_S = 10.0


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def require_private(url: str, allow_http: bool) -> None:
    """Refuse to send keys and speech in the clear, unless that stays on this machine or was allowed."""
    parts = urlsplit(url)
    if parts.scheme != "https" and not allow_http and not is_loopback(parts.hostname or ""):
        raise VocalError(
            f"{url} would carry your words unencrypted.",
            "Use https or an ssh -L tunnel, or set allowHttp on a network that you trust.",
        )


def retrying(attempt: Callable[[], T], attempts: int = ATTEMPTS) -> T:
    """Call again after a failure that waiting can cure, honouring Retry-After."""
    for retry in range(attempts - 1):
        try:
            return attempt()
        except RemoteError as error:
            wait_s = 0.5 * 2**retry if error.retry_after_s is None else error.retry_after_s
            if not error.retryable or wait_s > LONGEST_RETRY_WAIT_S:
                raise
            time.sleep(wait_s)
    return attempt()


@contextmanager
def request(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    timeout_s: float = READ_TIMEOUT_S,
) -> Iterator[http.client.HTTPResponse]:
    """One request, never redirected. A network failure here or while reading raises RemoteError."""
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection = kind(parts.netloc, timeout=min(CONNECT_TIMEOUT_S, timeout_s))
    try:
        connection.connect()
        connection.sock.settimeout(timeout_s)
        connection.request(method, parts.path, body, dict(headers))
        with connection.getresponse() as response:
            yield response
    except TimeoutError as error:
        raise RemoteError(
            f"{parts.netloc} stopped answering.", "Check the server, then try again."
        ) from error
    except (OSError, http.client.HTTPException) as error:
        raise RemoteError(
            f"The connection to {parts.netloc} failed: {error}.",
            "Check the address, and that the server is up.",
        ) from error
    finally:
        connection.close()


def form(fields: Sequence[tuple[str, str]], wav: bytes) -> tuple[str, bytes]:
    """The content type and body of a multipart form with one recording."""
    boundary = os.urandom(16).hex()
    head = "".join(
        f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, value in fields
    )
    head += f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="speech.wav"\r\n'
    head += "Content-Type: audio/wav\r\n\r\n"
    return (
        f"multipart/form-data; boundary={boundary}",
        head.encode() + wav + f"\r\n--{boundary}--\r\n".encode(),
    )
