"""The configured model: its attempts, deadlines and errors.

Requests run on an event loop of their own, because only there can one be dropped at any moment.
"""

import asyncio
import functools
import logging
import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from vocal import environment
from vocal.errors import RemoteError, VocalError
from vocal.providers import remote, sdks
from vocal.providers.llm.base import Client, Endpoint, Message, Shape
from vocal.providers.llm.reply import Reply
from vocal.settings import Settings

log = logging.getLogger(__name__)
START_TIMEOUT_S = 16.0
MAX_REPLY_CHARS = 32_000
MAX_REPLY_S = 600
MAX_HISTORY_CHARS = 24_000
"""About half an hour of talk. Older turns are left out of a request."""
_RETRY_WAIT_S = 0.25
_LULL_S = 0.3
"""How long the talk must have paused before other work starts, which the next turn would only undo."""
_HALF_PAIRS = re.compile("[\ud800-\udfff]")


def is_configured(settings: Settings) -> bool:
    return bool(settings.llm_base_url and settings.llm_model)


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="llm", daemon=True).start()
    return loop


def arrange(system: str, history: Sequence[Message]) -> tuple[str, list[Message]]:
    """The recent history as chat templates demand it: the user first, and the two sides in turn."""
    kept: list[Message] = []
    room = MAX_HISTORY_CHARS
    for message in reversed([message for message in history if message.text.strip()]):
        if (room := room - len(message.text)) < 0 and any(other.role == "user" for other in kept):
            break
        same = kept and kept[-1].role == message.role
        kept.append(Message(message.role, f"{message.text}\n{kept.pop().text}") if same else message)
    if kept and kept[-1].role == "assistant":
        system = f"{system}\n\nBefore the messages that follow, you said: {kept.pop().text}".strip()
    if not kept or kept[0].role == "assistant":
        kept.insert(0, Message("user", "Go on." if kept else "Begin."))
    return system, kept[::-1]


class Model:
    def __init__(self, settings: Settings, timeout_s: float = START_TIMEOUT_S) -> None:
        """`timeout_s` covers both attempts at starting a reply, and then each gap within it."""
        if not (settings.llm_base_url and settings.llm_model):
            raise VocalError(
                "No language model is configured.",
                "Set VOCAL_LLM_BASE_URL and VOCAL_LLM_MODEL, and VOCAL_LLM_API_KEY if it needs a key. "
                "For one on this machine, install Ollama, run `ollama pull llama3.2`, and set them to "
                "http://127.0.0.1:11434/v1 and llama3.2.",
            )
        remote.require_private(settings.llm_base_url, settings.allow_http)
        key = environment.variable(settings.llm_key_variable)
        key = key and remote.require_key(key, settings.llm_key_variable)
        self.endpoint = Endpoint(settings.llm_base_url, settings.llm_model, key)
        self.host = urlsplit(settings.llm_base_url).netloc
        self.settings = settings
        self._timeout_s = timeout_s
        self._client: Client | None = None
        self._loading = threading.Lock()
        self._starting = threading.Lock()
        self._talk: Reply | None = None
        self._work: Reply | None = None

    def load(self) -> Client:
        """Import the SDK, which takes seconds. Nothing is sent."""
        with self._loading:
            if self._client is None and self.settings.llm_protocol == "anthropic_messages":
                sdks.require("anthropic")
                from vocal.providers.llm.anthropic_messages import AnthropicMessages

                self._client = AnthropicMessages(self.endpoint)
            elif self._client is None:
                sdks.require("openai")
                from vocal.providers.llm.openai_chat import OpenAIChat

                self._client = OpenAIChat(self.endpoint)
            return self._client

    def close(self) -> None:
        if self._client:
            asyncio.run_coroutine_threadsafe(self._client.close(), _loop())

    def reply(
        self,
        system: str,
        history: Sequence[Message],
        on_text: Callable[[str], None] = lambda text: None,
        max_tokens: int | None = None,
    ) -> Reply:
        """Returns at once. `on_text` is called on another thread."""
        with self._starting:
            if self._work:
                self._work.cancel()
            self._talk = self._start(Reply(on_text), *arrange(system, history), max_tokens, None)
            return self._talk

    def complete(self, system: str, messages: Sequence[Message], shape: Shape, limit_chars: int) -> str:
        """The whole answer, or its start if it runs past the limit. For one thread at a time.

        A local server works on one request at a time, and a person waits for each `reply`. So this request
        waits for any reply to end, and is dropped and made again if another begins.
        """
        while True:
            with self._starting:
                ended_at = self._talk.ended_at if self._talk else -_LULL_S
                is_free = ended_at is not None and time.monotonic() - ended_at >= _LULL_S
                work = self._work = self._start(Reply(), system, messages, None, shape) if is_free else None
            if work is None:
                time.sleep(0.02)
                continue
            try:
                if any(len(work.text) > limit_chars for _ in work) or not work.cancelled:
                    return work.text
            finally:
                work.cancel()

    def _start(
        self,
        reply: Reply,
        system: str,
        messages: Sequence[Message],
        max_tokens: int | None,
        shape: Shape | None,
    ) -> Reply:
        request = self._run(reply, system, messages, max_tokens, shape)
        reply.on_cancel = asyncio.run_coroutine_threadsafe(request, _loop()).cancel
        return reply

    async def _run(
        self,
        reply: Reply,
        system: str,
        messages: Sequence[Message],
        max_tokens: int | None,
        shape: Shape | None,
    ) -> None:
        now = asyncio.get_running_loop().time

        async def attempt(accept_by: float, start_by: float) -> None:
            started = False
            try:
                async with (
                    asyncio.timeout_at(accept_by) as limit,
                    client.stream(system, messages, max_tokens, shape) as pieces,
                ):
                    # A server that has accepted is at work, and asking again would only set it back.
                    limit.reschedule(start_by)
                    async for piece in pieces:
                        started = True
                        reply.add(_HALF_PAIRS.sub("", piece)[: MAX_REPLY_CHARS - len(reply.text)])
                        if len(reply.text) >= MAX_REPLY_CHARS:
                            log.warning("The reply was cut at %d characters.", MAX_REPLY_CHARS)
                            break
                        limit.reschedule(min(now() + self._timeout_s, start_by + MAX_REPLY_S))
            except BrokenPipeError:
                raise  # Whoever reads the text has gone.
            except Exception as error:
                raise self._explain(error, started) from error
            if not started:
                raise self._not_a_stream()

        try:
            client = self._client or await asyncio.to_thread(self.load)
            deadline = now() + self._timeout_s
            try:
                await attempt(deadline - self._timeout_s / 2, deadline)
            except RemoteError as error:
                wait_s = _RETRY_WAIT_S if error.retry_after_s is None else error.retry_after_s
                if reply.text or not error.retryable or now() + wait_s >= deadline:
                    raise
                log.debug("%s Trying again.", error.message)
                await asyncio.sleep(wait_s)
                await attempt(deadline, deadline)
        except Exception as error:
            reply.end(error)
        else:
            reply.end()

    def _not_a_stream(self) -> RemoteError:
        return RemoteError(
            f"{self.host} did not answer with a stream in the {self.settings.llm_protocol} protocol.",
            "Check VOCAL_LLM_PROTOCOL and VOCAL_LLM_BASE_URL.",
        )

    def _explain(self, error: Exception, started: bool) -> RemoteError:
        """The two SDKs' errors are different classes of one shape."""
        if isinstance(error, TimeoutError):
            what = "stalled in mid-reply" if started else f"did not start a reply in {self._timeout_s:g} s"
            fix = "Check the server, or allow it longer with --provider-timeout-ms."
            return RemoteError(f"{self.host} {what}.", fix, retryable=True, retry_after_s=0)
        if isinstance(error, ValueError | TypeError | AttributeError):
            return self._not_a_stream()
        body: Any = getattr(error, "body", None)
        said = remote.quoted(_complaint(body), self.endpoint.key)
        response: Any = getattr(error, "response", None)
        if response is not None and response.status_code >= 300:
            return self._refusal(response.status_code, said, response.headers.get("retry-after"))
        if body:
            return RemoteError(f"{self.host} failed in mid-reply{said}.", "Try again.", retryable=True)
        if started:
            return remote.broken(self.host, retryable=True)
        while isinstance(cause := error.__cause__ or error.__context__, Exception):
            error = cause
        failure = remote.unreachable(self.host, error)
        failure.retryable = True
        return failure

    def _refusal(self, status: int, said: str, retry_after: str | None) -> RemoteError:
        variable = self.settings.llm_key_variable
        if status in (401, 403):
            what = f"refused the key in {variable}" if self.endpoint.key else "wants a key"
            return RemoteError(
                f"{self.host} {what}{said}.",
                f"Put {variable}=your-key in ~/.env, or export it.",
                status=status,
            )
        error = remote.refusal(self.host, status, said, retry_after)
        if status >= 400 and not error.retryable:
            error.fix = (
                "Check VOCAL_LLM_MODEL, VOCAL_LLM_PROTOCOL and VOCAL_LLM_BASE_URL (often it ends in /v1)."
            )
        return error


def _complaint(body: Any) -> Any:
    while isinstance(body, dict):
        body = body.get("message") or body.get("error") or body.get("detail")
    return body
