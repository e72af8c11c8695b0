"""POST {base}/v1/messages, through Anthropic's SDK."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import anthropic

from vocal.providers.llm.base import NO_KEY, Endpoint, Message, transport_options

_MAX_TOKENS = 4096
"""The protocol demands a limit."""


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._sdk = anthropic.AsyncAnthropic(
            # The SDK adds /v1, which people who also use the other protocol tend to include.
            base_url=endpoint.base_url.removesuffix("/v1"),
            api_key=endpoint.key or NO_KEY,
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(**transport_options()),
        )
        # The SDK takes these from the environment, where they are meant for Anthropic itself.
        self._sdk.auth_token = None
        self._sdk._custom_headers = {}
        self._messages = self._sdk.messages

    @asynccontextmanager
    async def stream(
        self, system: str, messages: Sequence[Message], max_tokens: int | None
    ) -> AsyncIterator[AsyncIterator[str]]:
        turns: list[Any] = [{"role": message.role, "content": message.text} for message in messages]
        async with await self._messages.create(
            model=self._model,
            max_tokens=max_tokens or _MAX_TOKENS,
            system=system or anthropic.omit,
            messages=turns,
            stream=True,
        ) as events:
            yield _pieces(events)

    async def close(self) -> None:
        await self._sdk.close()


async def _pieces(events: AsyncIterator[Any]) -> AsyncIterator[str]:
    async for event in events:
        if event.type == "content_block_delta":
            yield event.delta.text if event.delta.type == "text_delta" else ""
        elif event.type == "message_stop":
            yield ""
