"""What the two protocols have in common."""

import functools
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

NO_KEY = "none"
"""The SDKs insist on a key, and would otherwise take one from the environment that is meant for others."""


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: str | None = field(repr=False)


class Client(Protocol):
    def stream(
        self, system: str, messages: Sequence[Message], max_tokens: int | None
    ) -> AbstractAsyncContextManager[AsyncIterator[str]]:
        """Entered once the server has accepted. An empty piece is a sign of work, such as reasoning."""

    async def close(self) -> None: ...


@functools.cache
def transport_options() -> dict[str, Any]:
    """No redirect and no proxy, so that only the configured host is contacted."""
    return {"follow_redirects": False, "trust_env": False, "verify": ssl.create_default_context()}
