"""A real session, and a real browser in a virtual room at the far end of a tunnel."""

import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support import pages, sshd
from support.pages import SLOW, button, shows
from support.sessions import until
from support.tunnel import Tunnel
from support.voice import script
from vocal.text.fillers import words

pytestmark = pytest.mark.live
REPLY = "I found the cause of the failing test. The parser drops the last line of the file. " * 2


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def remote(live):
    """The printed directions are in `.printed`."""
    live.variables |= pages.NO_DEVICES
    live.printed = live.vocal("session", "start", "--link", "browser", "--port", "0").stdout
    live.port, live.token = pages.address_in(live.printed)
    return live


def test_a_reply_on_speakers_is_interrupted_through_a_slow_and_uneven_tunnel(remote, stack, recognizer):
    room = remote.room
    tunnel = stack.enter_context(Tunnel(remote.port, delay_s=0.15, jitter_s=0.04))
    page = pages.started(stack.enter_context(pages.browser("chromium", room)), tunnel.port, remote.token)
    shows(page, "Standing by")
    with room.echo(-6), room.tap("speaker") as tap, remote.turn("--say", REPLY) as turn:
        until(lambda: tap.sounding(0.05))
        began_at, carried_before = time.monotonic(), tunnel.carried_bytes
        until(lambda: tap.sounding(0.05)[-1] > began_at + 3)
        assert (tunnel.carried_bytes - carried_before) / (time.monotonic() - began_at) < 100_000
        room.say(script("Stop, use the other branch instead."))
        result = turn.result()
    assert result["interrupted"] and not result["half_duplex"]
    assert words(result["text"])[-4:] == words("the other branch instead")
    assert "cause of the failing test" in recognizer.transcribe(tap.samples).text
    expect(page.locator(".unspoken")).to_have_text(f"Not spoken: {result['unspoken']}")

    assert "Chromium" in room.pactl("list", "source-outputs")
    page.keyboard.press("m")
    shows(page, "Muted")
    until(lambda: "Chromium" not in room.pactl("list", "source-outputs"))


def test_firefox_through_the_printed_ssh_line_then_a_reload_and_a_second_tab(remote, stack, tmp_path):
    (line,) = [line for line in remote.printed.splitlines() if "ssh -N" in line]
    near_port = stack.enter_context(sshd.forwarding(line, tmp_path))
    with remote.turn("--say", "Ready?") as early:  # The reply waits for the page.
        context = stack.enter_context(pages.browser("firefox", remote.room))
        page = pages.started(context, near_port, remote.token)
        early.wait_for_listening()
        remote.room.say(script("Show me the results."))
        result = early.result()
    assert (words(result["text"]), result["spoken"]) == (words("Show me the results"), "Ready?")
    assert remote.token not in page.url

    page.set_viewport_size({"width": 360, "height": 400})
    page.reload()
    expect(page.locator("#notice")).to_contain_text("The page was reloaded.", **SLOW)
    expect(page.locator(".said-by-you")).to_contain_text(result["text"])
    pages.assert_follows(page)
    second = context.new_page()
    second.goto(page.url)
    expect(second.locator("#notice")).to_contain_text("Another tab has the microphone.", **SLOW)
    # The first tab is now in the background.
    remote.room.say(script("Wait, use the other branch."))
    expect(second.locator(".said-by-you").last).to_contain_text("the other branch", **SLOW)
    pages.assert_follows(page)
    button(second, "Use this tab's microphone").click()
    expect(page.locator("#notice")).to_contain_text("Another tab has the microphone now.", **SLOW)
    remote.vocal("session", "stop")
    shows(second, "Session ended")
    until(lambda: second.reload() and "vocal session start" in second.inner_text("body"), pages.WAIT_S)


def test_a_local_session_shows_the_same_page(live, stack):
    live.start()
    address = pages.address_in(live.vocal("session", "page", "--port", "0").stdout)
    page = pages.opened(stack.enter_context(pages.browser("chromium", live.room)), *address)
    shows(page, "Standing by")
    button(page, "Hold to talk").press("Enter")
    live.room.say(script("Show me the results."))
    page.keyboard.press("Enter")
    expect(page.locator(".said-by-you")).to_contain_text("me the results", **SLOW)
    button(page, "Mute").click()
    until(lambda: live.room.streams() == 1)
    refused = live.vocal("session", "start", "--link", "browser")
    assert refused.returncode == 2 and "vocal session stop" in refused.stderr
