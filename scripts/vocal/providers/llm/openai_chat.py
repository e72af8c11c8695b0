"""POST {base}/chat/completions, through OpenAI's SDK."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import openai

from vocal.providers.llm.base import NO_KEY, TOOL_PURPOSE, Endpoint, Level, Message, Shape, transport_options


class OpenAIChat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._sdk = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.key or NO_KEY,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(**transport_options()),
        )
        # The SDK takes these from the environment, where they are meant for OpenAI itself.
        self._sdk.organization = self._sdk.project = None
        self._sdk._custom_headers = {}
        self._completions = self._sdk.chat.completions

    @asynccontextmanager
    async def stream(
        self, system: str, messages: Sequence[Message], max_tokens: int | None, shape: Shape | None
    ) -> AsyncIterator[AsyncIterator[str]]:
        turns: list[Any] = [{"role": "system", "content": system}] if system else []
        turns += [{"role": message.role, "content": message.text} for message in messages]
        asked = _asking_for(shape) if shape else {}
        async with await self._completions.create(
            model=self._model,
            messages=turns,
            stream=True,
            max_completion_tokens=max_tokens or openai.omit,
            **asked,
        ) as chunks:
            yield _pieces(chunks, of_call="tools" in asked)

    async def close(self) -> None:
        await self._sdk.close()


def _asking_for(shape: Shape) -> dict[str, Any]:
    match shape.level:
        case Level.NATIVE_SCHEMA:
            schema = {"name": shape.name, "schema": shape.schema, "strict": True}
            return {"response_format": {"type": "json_schema", "json_schema": schema}}
        case Level.FORCED_TOOL_CALL:
            tool = {"name": shape.name, "description": TOOL_PURPOSE, "parameters": shape.schema}
            return {
                "tools": [{"type": "function", "function": tool}],
                "tool_choice": {"type": "function", "function": {"name": shape.name}},
            }
        case Level.JSON_MODE:
            return {"response_format": {"type": "json_object"}}
    return {}


def _arguments(delta: Any) -> str:
    first_call = [call for call in (delta and delta.tool_calls) or [] if not call.index and call.function]
    return "".join(call.function.arguments or "" for call in first_call)


async def _pieces(chunks: AsyncIterator[Any], *, of_call: bool) -> AsyncIterator[str]:
    async for chunk in chunks:
        for choice in (chunk.choices or [])[:1]:
            delta = choice.delta
            text = delta and (delta.content or delta.refusal)
            thinking = any(getattr(delta, name, None) for name in ("reasoning", "reasoning_content"))
            arguments = _arguments(delta) if of_call else ""
            if text or arguments or thinking or choice.finish_reason:
                yield arguments if of_call else text or ""
