"""A scripted language model on loopback, in OpenAI's chat protocol and Anthropic's messages protocol."""

import asyncio
import json
import re
import threading
from collections import deque

from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from support.loopback import BREAK, STALL, LoopbackServer, Refused

PROTOCOLS = ("openai_chat", "anthropic_messages")
KEY = "loopback-model-key-0123456789"
USUAL_REPLY = "That sounds good. Tell me more."


def refusal(status, message="no", headers=None):
    return JSONResponse({"type": "error", "error": {"type": "error", "message": message}}, status, headers)


class LlmServer(LoopbackServer):
    """Its one route is named "chat", in either protocol. With nothing queued it gives USUAL_REPLY at once."""

    def reset(self):
        super().reset()
        self._replies = deque()
        self.hung_up = threading.Event()
        """Set when a client leaves before the end of a reply."""

    def environment(self, protocol="openai_chat"):
        return {
            "VOCAL_LLM_PROTOCOL": protocol,
            "VOCAL_LLM_BASE_URL": self.url + ("/v1" if protocol == "openai_chat" else ""),
            "VOCAL_LLM_MODEL": "scripted",
            "VOCAL_LLM_API_KEY": KEY,
        }

    def say(self, *parts):
        """Queue a reply: text, seconds to wait, a threading.Event to wait for, STALL or BREAK."""
        self._replies.append(parts)

    def histories(self):
        """Each request's (role, text) pairs, without the system prompt."""
        return [
            [
                (message["role"], message["content"])
                for message in body["messages"]
                if message["role"] != "system"
            ]
            for body in self.seen("chat")
        ]

    def system(self):
        body = self.seen("chat")[-1]
        return body.get("system") or body["messages"][0]["content"]

    def routes(self):
        return [
            Route("/v1/chat/completions", self._openai, methods=["POST"]),
            Route("/v1/messages", self._anthropic, methods=["POST"]),
        ]

    def parts_for(self, body):
        return self._replies.popleft() if self._replies else (USUAL_REPLY,)

    def calls_tool(self, body):
        """Whether the reply is sent as the arguments of the request's tool."""
        return False

    async def _answer(self, request, head, piece, tail):
        await self.arrive("chat", request, await request.json())
        if request.headers.get("authorization") != f"Bearer {KEY}":
            raise Refused(refusal(401, f"Incorrect key: {request.headers.get('authorization')}"))
        parts, hung_up = self.parts_for(await request.json()), self.hung_up

        async def events():
            try:
                yield head
                for part in parts:
                    if part == BREAK:
                        raise ConnectionAbortedError
                    if part == STALL or isinstance(part, threading.Event):
                        while part == STALL or not part.is_set():
                            await asyncio.sleep(0.005)
                    elif isinstance(part, str):
                        for word in re.findall(r"\s*\S+|\s+", part):
                            yield piece(word)
                    else:
                        await asyncio.sleep(part)
                yield tail
            except (asyncio.CancelledError, GeneratorExit):
                hung_up.set()
                raise

        return StreamingResponse(events(), media_type="text/event-stream")

    async def _openai(self, request):
        def chunk(delta, reason=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
            body = {
                "id": "c",
                "object": "chat.completion.chunk",
                "created": 0,
                "model": "m",
                "choices": choices,
            }
            return f"data: {json.dumps(body)}\n\n"

        head, tail = chunk({"role": "assistant", "content": ""}), chunk({}, "stop") + "data: [DONE]\n\n"
        if not self.calls_tool(body := await request.json()):
            return await self._answer(request, head, lambda text: chunk({"content": text}), tail)

        def call(**function):
            return chunk({"tool_calls": [{"index": 0, "id": "t", "type": "function", "function": function}]})

        head += chunk({"content": "Calling {it}."}) + call(name=body["tools"][0]["function"]["name"])
        return await self._answer(request, head, lambda text: call(arguments=text), tail)

    async def _anthropic(self, request):
        def event(kind, **fields):
            return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

        body, block = await request.json(), {"type": "text", "text": ""}
        kind, field = "text_delta", "text"
        if self.calls_tool(body):
            block = {"type": "tool_use", "id": "t", "name": body["tools"][0]["name"], "input": {}}
            kind, field = "input_json_delta", "partial_json"

        def piece(text):
            return event("content_block_delta", index=0, delta={"type": kind, field: text})

        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [],
            "usage": usage,
        }
        head = event("message_start", message=message) + event("ping")
        head += event("content_block_start", index=0, content_block=block)
        tail = event("content_block_stop", index=0)
        tail += event("message_delta", delta={"stop_reason": "end_turn"}, usage=usage) + event("message_stop")
        return await self._answer(request, head, piece, tail)
