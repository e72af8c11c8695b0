"""POST {base}/v1/messages, through Anthropic's SDK."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import anthropic

from vocal.providers.llm.base import NO_KEY, TOOL_PURPOSE, Endpoint, Level, Message, Shape, transport_options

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
        self, system: str, messages: Sequence[Message], max_tokens: int | None, shape: Shape | None
    ) -> AsyncIterator[AsyncIterator[str]]:
        turns: list[Any] = [{"role": message.role, "content": message.text} for message in messages]
        asked = _asking_for(shape) if shape else {}
        async with await self._messages.create(
            model=self._model,
            max_tokens=max_tokens or _MAX_TOKENS,
            system=system or anthropic.omit,
            messages=turns,
            stream=True,
            **asked,
        ) as events:
            yield _pieces(events, of_call="tools" in asked)

    async def close(self) -> None:
        await self._sdk.close()


def _asking_for(shape: Shape) -> dict[str, Any]:
    """This protocol has no JSON mode."""
    match shape.level:
        case Level.NATIVE_SCHEMA:
            schema = anthropic.transform_schema(shape.schema)
            return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}
        case Level.FORCED_TOOL_CALL:
            return {
                "tools": [{"name": shape.name, "description": TOOL_PURPOSE, "input_schema": shape.schema}],
                "tool_choice": {"type": "tool", "name": shape.name},
            }
    return {}


async def _pieces(events: AsyncIterator[Any], *, of_call: bool) -> AsyncIterator[str]:
    kind, field = ("input_json_delta", "partial_json") if of_call else ("text_delta", "text")
    async for event in events:
        if event.type == "content_block_delta":
            yield getattr(event.delta, field) if event.delta.type == kind else ""
        elif event.type == "message_stop":
            yield ""
