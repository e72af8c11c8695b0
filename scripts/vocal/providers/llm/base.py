"""What the two protocols have in common."""

import functools
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, Protocol

NO_KEY = "none"
"""The SDKs insist on a key, and would otherwise take one from the environment that is meant for others."""
TOOL_PURPOSE = "Give your answer."


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: str | None = field(repr=False)


class Level(IntEnum):
    """The ways to get JSON out of a model, the most dependable first."""

    NATIVE_SCHEMA = 1
    FORCED_TOOL_CALL = 2
    JSON_MODE = 3
    PROMPT_ALONE = 4

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ").replace("json", "JSON")


@dataclass(frozen=True)
class Shape:
    """The JSON that a request asks for, and by which means."""

    name: str
    schema: dict[str, Any]
    level: Level


class Client(Protocol):
    def stream(
        self, system: str, messages: Sequence[Message], max_tokens: int | None, shape: Shape | None
    ) -> AbstractAsyncContextManager[AsyncIterator[str]]:
        """Entered once the server has accepted. An empty piece is a sign of work, such as reasoning.

        For a forced tool call, the pieces are the call's arguments and not the text around it.
        """

    async def close(self) -> None: ...


@functools.cache
def transport_options() -> dict[str, Any]:
    """No redirect and no proxy, so that only the configured host is contacted."""
    return {"follow_redirects": False, "trust_env": False, "verify": ssl.create_default_context()}
