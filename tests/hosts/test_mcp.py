"""`vocal mcp` as the SDK's client sees it, with the real engines and a session on the browser link."""

import json
import os
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support import commands, pages
from support.far_end import FarEnd
from support.sessions import until
from support.voice import script
from vocal.session import wire
from vocal.text.fillers import words

pytestmark = pytest.mark.anyio
REPLY = "I found the cause of the failing test. The parser drops the last line of the file. " * 3


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def served(*flags):
    program, *arguments = commands.words("vocal_cli", "mcp", "--port", "0", *flags)
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        yield client


async def call(client, progress=None, **given):
    return (await client.call_tool("converse", given, progress_callback=progress)).content[0].text


async def settled(client, **given):
    text = await call(client, **given)
    while text.startswith("[voice-pending]"):
        text = await call(client)
    return text


async def when(condition):
    await anyio.to_thread.run_sync(until, condition)


async def test_it_is_brief_and_opens_no_microphone_until_it_is_called(warm):
    async with served() as client:
        tools = (await client.list_tools()).tools
        shown = [[tool.name, tool.description, tool.input_schema] for tool in tools]
        # English and JSON come to over three characters a token.
        assert len(client.instructions + json.dumps(shown)) < 3 * 600
        assert set(tools[0].input_schema["properties"]) == {"say", "listen"}
        assert (await client.call_tool("converse", {"listen": False})).is_error
        assert not wire.running()


async def test_a_long_turn_outlasts_the_limit_and_the_session_ends_with_the_host(warm):
    async with served("--call-limit", "2") as client:
        directions = await settled(client, say="Ready?")  # There is no audio device here.
        with FarEnd(*pages.address_in(directions)) as page:
            states = []

            async def progress(done, total, message):
                states.append(message)

            assert (await call(client, progress, say="Ready?")).startswith("[voice-pending]") and states
            await when(lambda: page.state == "listening")
            # With the short wait, the start would come by itself.
            page.say(script("The build is broken.", 0.65, "Show me the results."))
            assert words(await settled(client)) == words(
                "[voice-input] The build is broken. Show me the results."
            )

            # The host takes its time over the next call, and the answer ends meanwhile.
            assert (await call(client, say=REPLY)).startswith("[voice-pending]")
            await when(lambda: page.state == "speaking")
            page.say(script("Use the other branch instead."))
            await when(lambda: page.view["waiting"])
            await anyio.sleep(2.5)
            late = await settled(client)
            assert "other branch instead" in late and "Not spoken:" in late
            assert await settled(client, say="Done.", listen=False) == "[voice-spoken]"
    until(lambda: not wire.running())


async def test_a_cancelled_or_abandoned_call_loses_nothing(warm):
    async with served("--link", "browser") as client:
        with FarEnd(*pages.address_in(await call(client))) as page:
            async with anyio.create_task_group() as group:
                group.start_soon(lambda: call(client, say=REPLY * 5))
                await when(lambda: page.sounding_blocks > 10)
                group.cancel_scope.cancel()
            await when(lambda: page.state != "speaking")
            assert page.sounding_blocks < 500

            abandoned = []

            async def abandon():
                abandoned.append(await call(client))

            async with anyio.create_task_group() as group:
                group.start_soon(abandon)
                await when(lambda: page.state == "listening")
                page.say(script(0.5, "Show me the results."))
                assert words(await call(client)) == words("[voice-input] Show me the results")
            assert abandoned[0].startswith("[voice-pending]") and not page.view["waiting"]
            assert "closed" in (await client.call_tool("end", {})).content[0].text and not wire.running()
