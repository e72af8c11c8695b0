"""POST {base}/chat/completions, through OpenAI's SDK."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import openai

from vocal.providers.llm.base import NO_KEY, Endpoint, Message, transport_options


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
        self, system: str, messages: Sequence[Message], max_tokens: int | None
    ) -> AsyncIterator[AsyncIterator[str]]:
        turns: list[Any] = [{"role": "system", "content": system}] if system else []
        turns += [{"role": message.role, "content": message.text} for message in messages]
        async with await self._completions.create(
            model=self._model, messages=turns, stream=True, max_completion_tokens=max_tokens or openai.omit
        ) as chunks:
            yield _pieces(chunks)

    async def close(self) -> None:
        await self._sdk.close()


async def _pieces(chunks: AsyncIterator[Any]) -> AsyncIterator[str]:
    async for chunk in chunks:
        for choice in (chunk.choices or [])[:1]:
            delta = choice.delta
            text = delta and (delta.content or delta.refusal)
            thinking = any(getattr(delta, name, None) for name in ("reasoning", "reasoning_content"))
            if text or thinking or choice.finish_reason:
                yield text or ""
