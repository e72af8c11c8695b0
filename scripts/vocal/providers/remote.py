"""The rules for every remote provider, and an HTTP client that is quick to import."""

import functools
import http.client
import ipaddress
import logging
import math
import os
import select
import ssl
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from vocal.errors import RemoteError, VocalError
from vocal.providers.base import STALE_POLL_S, give_up_if_stale

T = TypeVar("T")
CONNECT_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 60.0
ATTEMPTS = 3
FIRST_RETRY_WAIT_S = 0.5
LONGEST_RETRY_WAIT_S = 10.0
log = logging.getLogger(__name__)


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
            "Use https or an ssh -L tunnel, or set VOCAL_ALLOW_HTTP=1 on a network that you trust.",
        )


def tls() -> ssl.SSLContext:
    """Trusts the system's authorities and certifi's, since python.org's Python for macOS comes with none."""
    return _tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@functools.cache
def _tls(*_read_by_openssl: str | None) -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def require_key(key: str | None, variable: str) -> str:
    """`key`, if a header can carry it. HTTP libraries put a value that they refuse in their error."""
    if not key:
        raise RemoteError(f"{variable} is not set.", f"Put {variable}=your-key in ~/.env, or export it.")
    if not all("!" <= character <= "~" for character in key):
        raise RemoteError(
            f"{variable} holds a space, a line break or another character that no key has.",
            "Copy the key again, with nothing around it.",
        )
    return key


def without_secrets(text: str, key: str | None) -> str:
    """Text that may go to a remote voice, which would also read a secret aloud."""
    from vocal.text.secrets import redact

    # Servers that check no key are given words such as "none".
    return redact(text.replace(key, "a key") if key and len(key) >= 16 else text)


def quoted(said: object, key: str | None) -> str:
    """A server's own words as a short aside for a message. Some servers repeat the key that they refuse."""
    text = str(said or "")
    if key:
        text = text.replace(key, "[key]")
    text = " ".join("".join(c if c.isprintable() else " " for c in text[:2000]).split()).rstrip(".")
    return f" ({text[:300]})" if text and not text.startswith("<") else ""


def retry_after_s(header: str | None) -> float | None:
    """The wait that a Retry-After header asks for, whether in seconds or as a date."""
    from email.utils import parsedate_to_datetime

    if not header:
        return None
    try:
        wait_s = (
            float(header) if header[0].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
        )
    except ValueError:
        return None
    return max(0.0, wait_s) if math.isfinite(wait_s) else None


def refusal(who: str, status: int, said: str, retry_after: str | None) -> RemoteError:
    """What an HTTP status means on any server. `said` comes from `quoted`."""
    wait_s = retry_after_s(retry_after)
    later = f"Try again in {math.ceil(wait_s)} s." if wait_s else "Try again in a moment."
    if 300 <= status < 400:
        message, fix = "answered with a redirect, which vocal never follows", "Set the final URL as the base."
    elif status == 429:
        message, fix = "is limiting the rate of your requests", later
    elif status == 408 or status >= 500:
        message, fix = f"keeps failing with HTTP {status}", later
    else:
        message, fix = (
            f"refused the request with HTTP {status}",
            "Check the base URL, the model and the voice.",
        )
    retryable = status in (408, 429, 500, 502, 503, 504, 529)
    return RemoteError(
        f"{who} {message}{said}.", fix, status=status, retryable=retryable, retry_after_s=wait_s
    )


def stalled(who: str) -> RemoteError:
    return RemoteError(f"{who} stopped answering.", "Check the server and your network, then try again.")


def broken(who: str, *, retryable: bool = False) -> RemoteError:
    return RemoteError(
        f"The connection to {who} broke before the reply was complete.", "Try again.", retryable=retryable
    )


def unreachable(who: str, error: Exception) -> RemoteError:
    if isinstance(error, ssl.SSLError) or "[SSL" in str(error):
        fix = "Check that it speaks https. For a private authority, set SSL_CERT_FILE to its certificate."
    else:
        fix = "Check the address and your network, and that the server is up."
    return RemoteError(f"Can't reach {who}: {getattr(error, 'strerror', None) or error}.", fix)


def retrying(attempt: Callable[[], T], attempts: int = ATTEMPTS) -> T:
    """Call again after a failure that waiting can cure, honouring Retry-After."""
    for retry in range(attempts - 1):
        try:
            return attempt()
        except RemoteError as error:
            wait_s = FIRST_RETRY_WAIT_S * 2**retry if error.retry_after_s is None else error.retry_after_s
            if not error.retryable or wait_s > LONGEST_RETRY_WAIT_S:
                raise
            log.debug("%s Trying again in %.1f s.", error.message, wait_s)
            time.sleep(wait_s)
    return attempt()


def bounded(who: str, chunks: Iterable[bytes], limit_bytes: int, limit_s: float) -> Iterator[bytes]:
    """A reply that may neither trickle nor go on for ever. Time that the reader takes doesn't count."""
    asked_at = time.monotonic()
    for chunk in chunks:
        limit_s -= time.monotonic() - asked_at
        limit_bytes -= len(chunk)
        if limit_s < 0:
            raise RemoteError(f"{who} is answering too slowly.", "Check the server's load and your network.")
        if limit_bytes < 0:
            raise RemoteError(f"{who} sent far more than was asked for.", "Check the base URL and the model.")
        yield chunk
        asked_at = time.monotonic()


def bounded_speech(who: str, chunks: Iterable[bytes], text: str, timeout_s: float) -> Iterator[bytes]:
    """Allows a minute and then a second a character, in both length and time, which no reading needs."""
    return bounded(who, chunks, (60 + len(text)) * 96_000, timeout_s + len(text))


def body(response: http.client.HTTPResponse) -> Iterator[bytes]:
    """The body as it arrives. Read it inside `request`."""
    while chunk := response.read1(65_536):
        yield chunk
    if response.length:  # read1 takes a dropped connection for the end.
        raise http.client.IncompleteRead(b"", response.length)


def _await_answer(socket: Any, timeout_s: float, is_working: Callable[[], bool]) -> None:
    """Giving up closes the connection, at which vocal's own service gives up too."""
    due = time.monotonic() + timeout_s
    while not select.select([socket], [], [], STALE_POLL_S)[0]:
        give_up_if_stale()
        if time.monotonic() > due:
            # It may have come to rest because it answered during the look.
            if not is_working() and not select.select([socket], [], [], 0)[0]:
                raise TimeoutError
            due = time.monotonic() + timeout_s


@contextmanager
def request(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    timeout_s: float = READ_TIMEOUT_S,
    is_working: Callable[[], bool] | None = None,
) -> Iterator[http.client.HTTPResponse]:
    """One request, never redirected. A network failure here or while reading raises RemoteError.

    The answer is waited for beyond `timeout_s` for as long as the server `is_working`.
    """
    parts = urlsplit(url)
    connect_s = min(CONNECT_TIMEOUT_S, timeout_s)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=connect_s, context=tls())
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=connect_s)
    )
    try:
        connection.connect()
    except (OSError, UnicodeError) as error:
        connection.close()
        raise unreachable(parts.netloc, error) from error
    try:
        connection.sock.settimeout(timeout_s)
        target = quote(parts.path, safe="/%:@") + (f"?{parts.query}" if parts.query else "")
        connection.request(method, target, body, dict(headers))
        if is_working:
            _await_answer(connection.sock, timeout_s, is_working)
        with connection.getresponse() as response:
            yield response
    except TimeoutError as error:
        raise stalled(parts.netloc) from error
    except (OSError, http.client.HTTPException) as error:
        raise broken(parts.netloc) from error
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
