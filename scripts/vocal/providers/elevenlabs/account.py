"""The key, and calls through the official SDK under our rules for remote providers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from vocal import environment
from vocal.errors import RemoteError
from vocal.providers import remote, sdks
from vocal.providers.elevenlabs import refusals
from vocal.providers.elevenlabs.refusals import NAME, Refusal
from vocal.settings import Settings

if TYPE_CHECKING:
    from elevenlabs.base_client import BaseElevenLabs
    from elevenlabs.core import RequestOptions

T = TypeVar("T")
STALL_S = 15.0
"""The longest wait for anything that normally takes under a second."""


def options(timeout_s: float | None = None) -> "RequestOptions":
    import httpx

    timeout: Any = httpx.Timeout(timeout_s or STALL_S, connect=remote.CONNECT_TIMEOUT_S)
    # The SDK's own retries send an upload again without its form fields.
    return {"max_retries": 0, "timeout_in_seconds": timeout}


class Account:
    def __init__(self, settings: Settings) -> None:
        self.base_url = settings.elevenlabs_base_url
        self.is_loopback = remote.is_loopback(urlsplit(self.base_url).hostname or "")
        self._allow_http = settings.allow_http
        self._client: tuple[str, BaseElevenLabs] | None = None

    def key(self) -> str:
        """The key, if it is safe to send. Read each time, as the service outlives an edit to ~/.env."""
        remote.require_private(self.base_url, self._allow_http)
        return remote.require_key(environment.elevenlabs_api_key(), "ELEVENLABS_API_KEY")

    def client(self) -> "BaseElevenLabs":
        key = self.key()
        if not self._client or self._client[0] != key:
            sdks.require("elevenlabs")
            import httpx

            # `ElevenLabs` adds only helpers that we don't use, and takes three times as long to import.
            from elevenlabs.base_client import BaseElevenLabs

            limits = httpx.Limits(keepalive_expiry=60)  # The next turn skips the TLS handshake.
            # A transport of our own bypasses any proxy, which would see loopback's plain http.
            transport = httpx.HTTPTransport(limits=limits, verify=remote.tls()) if self.is_loopback else None
            http = httpx.Client(
                follow_redirects=False, limits=limits, transport=transport, verify=remote.tls()
            )
            self._client = key, BaseElevenLabs(base_url=self.base_url, api_key=key, httpx_client=http)
        return self._client[1]

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the SDK's failures into ours, which hold no header."""
        key = self.key()
        sdks.require("elevenlabs")
        import httpx
        from elevenlabs.core import ApiError, ParsingError

        try:
            yield
        except ApiError as error:
            status, headers = error.status_code or 0, error.headers or {}
            if 200 <= status < 300:
                raise self.unexpected() from None
            raise refusals.from_response(status, error.body, headers.get("retry-after"), key) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise remote.unreachable(f"{NAME} at {self.base_url}", error) from None
        except httpx.TimeoutException:
            raise remote.stalled(NAME) from None
        except httpx.HTTPError:
            raise remote.broken(NAME, retryable=True) from None
        except (ParsingError, ValueError, AttributeError, TypeError):
            # The SDK builds its replies unchecked, so a field that is missing shows only on use.
            raise self.unexpected() from None

    def unexpected(self) -> RemoteError:
        return RemoteError(
            f"{self.base_url} did not answer as {NAME} does.",
            "Check ELEVENLABS_BASE_URL, and whether your network wants you to sign in.",
        )

    def call(self, action: Callable[["BaseElevenLabs"], T], *, repeatable: bool = True) -> T:
        """Run `action` with retries. One that isn't repeatable is retried only if it was turned away."""
        client = self.client()

        def attempt() -> T:
            try:
                with self.explained():
                    return action(client)
            except RemoteError as error:
                error.retryable &= repeatable or error.status == 429
                raise

        return remote.retrying(attempt)

    def check(self) -> str:
        """No free call suits every restricted key, but only a real key is told that it lacks a permission."""
        try:
            self.call(lambda client: client.user.get(request_options=options()))
        except Refusal as refusal:
            if refusal.reason != "missing_permissions":
                raise
            return f"{NAME} accepts the key, which is restricted"
        return f"{NAME} accepts the key"
