"""A session with no audio device, and a real browser in a virtual room at the far end of a tunnel."""

import json
import os
import signal
import subprocess
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support import pages, sshd
from support.pages import SLOW, assert_accessible, shows
from support.sessions import until
from support.tunnel import Tunnel
from support.voice import script
from vocal import paths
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
    live.variables |= pages.NO_DEVICES | {"CLAUDE_CODE_SESSION_ID": "ours"}
    live.printed = live.vocal("session", "start", "--link", "browser", "--port", "0").stdout
    live.port, live.token = pages.address_in(live.printed)
    return live


def answer(live, turn, *parts):
    turn.wait_for_listening()
    live.room.say(script(*parts))
    return turn.result()


def test_a_whole_conversation_on_speakers_through_a_slow_and_uneven_tunnel(remote, stack, recognizer):
    room = remote.room
    tunnel = stack.enter_context(Tunnel(remote.port, delay_s=0.15, jitter_s=0.04))
    context = stack.enter_context(pages.browser("chromium", room))
    page = pages.started(context, tunnel.port, remote.token)
    shows(page, "Standing by")
    with remote.turn() as first:
        first.wait_for_listening()
        with room.playing(script("Delete the old folder.", 1.6, "But keep the notes.")):
            first.result()
            whole = remote.converse("--say", "I will **delete** it <b>now</b>.")
    assert words(whole["text"]) == words("Delete the old folder but keep the notes")
    assert (whole["arrived"], whole["spoken"]) == ("continuation", "")
    expect(page.locator(".said-by-you .words")).to_have_text([whole["text"]])
    expect(page.locator(".said-by-agent")).to_contain_text("<b>now</b>.None of this was spoken.")
    expect(page.locator(".said-by-agent strong")).to_have_text("delete")

    with room.echo(-6), room.tap("speaker") as tap, remote.turn("--say", REPLY) as turn:
        until(lambda: tap.sounding(0.05))
        began_at, carried_before = time.monotonic(), tunnel.carried_bytes
        time.sleep(3)
        assert (tunnel.carried_bytes - carried_before) / (time.monotonic() - began_at) < 100_000
        room.say(script("Stop, use the other branch instead."))
        result = turn.result()
    assert result["interrupted"] and not result["half_duplex"]
    assert words(result["text"])[-4:] == words("the other branch instead")
    assert "cause of the failing test" in recognizer.transcribe(tap.samples).text
    expect(page.locator(".unspoken").last).to_contain_text(f"Not spoken: {result['unspoken']}")

    command = "echo " + "a long command " * 20 + "\u202eend"
    event = {"session_id": "ours", "tool_name": "Bash", "tool_input": {"command": command}}
    with (
        room.tap("speaker") as tap,
        subprocess.Popen(
            ["sh", paths.SKILL_DIR / "hooks/session.sh", "permission"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as hook,
    ):
        try:
            hook.stdin.write(json.dumps(event).encode())
            hook.stdin.close()
            expect(page.locator("#question")).to_contain_text(command.replace("\u202e", "\\u{202e}"), **SLOW)
            # The echo has just vanished, so until it finds that out the canceller eats words said over ours.
            until(lambda: (times := tap.sounding(0.05)) and time.monotonic() - times[-1] > 1.5)
            room.say(script("No, don't do that."))
            hook.wait(30)
        finally:
            hook.kill()
        assert json.load(hook.stdout)["hookSpecificOutput"]["decision"]["behavior"] == "deny"
    expect(page.locator("#question")).to_be_hidden()
    expect(page.locator(".said-by-permission")).to_contain_text("\\u{202e}endRefused")
    assert not any(remote.token.encode() in file.read_bytes() for file in remote.files())


def test_firefox_through_the_printed_ssh_line_then_a_reload_and_a_second_tab(remote, stack, tmp_path):
    (line,) = [line for line in remote.printed.splitlines() if "ssh -N" in line]
    near_port = stack.enter_context(sshd.forwarding(line, tmp_path))
    context = stack.enter_context(pages.browser("firefox", remote.room))
    with remote.turn("--say", "Ready?") as early:  # The reply waits for the page.
        page = pages.started(context, near_port, remote.token)
        result = answer(remote, early, "Show me the results.")
    assert (words(result["text"]), result["spoken"]) == (words("Show me the results"), "Ready?")
    assert remote.token not in page.url

    page.reload()
    expect(page.locator("#notice")).to_contain_text("The page was reloaded.", **SLOW)
    expect(page.locator(".said-by-you")).to_contain_text(result["text"])
    second = context.new_page()
    second.goto(page.url)
    expect(second.locator("#notice")).to_contain_text("Another tab has the microphone.", **SLOW)
    # The first tab is now in the background.
    remote.room.say(script(15, "Did you feed the cat?", 1.2, "Wait, use the other branch."))
    remote.wait_for_words()
    second.get_by_role("button", name="Use this tab's microphone").click()
    expect(page.locator("#notice")).to_contain_text("Another tab has the microphone now.", **SLOW)
    remark = remote.converse()
    assert (words(remark["text"]), remark["arrived"]) == (words("Wait, use the other branch"), "meanwhile")
    assert "the cat" not in second.content()
    remote.vocal("session", "stop")
    shows(second, "Session ended")


def test_a_dropped_tunnel_then_the_keyboard_alone_then_a_killed_session(remote, stack):
    room = remote.room
    tunnel = stack.enter_context(Tunnel(remote.port))
    context = stack.enter_context(pages.browser("chromium", room))
    page = pages.started(context, tunnel.port, remote.token)
    shows(page, "Standing by")
    tunnel.cut()
    shows(page, "Reconnecting")
    room.say(script("Did you feed the cat?", 1.2, "Wait, use the other branch.", 0.5))
    page.get_by_role("button", name="Mute").click()
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("What you said meanwhile has been sent.", **SLOW)
    remote.wait_for_words()
    assert words(remote.converse()["text"]) == words("Wait, use the other branch")
    until(lambda: remote.status()["microphone"] == "closed")
    page.get_by_role("button", name="Mute").click()
    shows(page, "Claude is working")

    page.get_by_label("Listen only while I hold").click()
    room.say(script("Wait, delete everything.", 3))
    page.keyboard.down("Space")
    room.say(script("Open the second file.", 1.5, "And show me the results."))
    expect(page.locator("#so-far")).to_contain_text("second file", **SLOW)
    assert remote.status()["waiting"] == 0
    page.keyboard.up("Space")
    remote.wait_for_words()
    assert words(remote.converse()["text"]) == words("Open the second file and show me the results")

    def is_recording():
        return "Chromium" in room.pactl("list", "source-outputs")

    assert is_recording()
    page.keyboard.press("m")
    shows(page, "Muted")
    until(lambda: not is_recording())
    assert remote.status()["microphone"] == "closed"
    assert_accessible(page)
    context.clock.install()
    page.reload()
    shows(page, "Muted")
    expect(page.locator("#notice")).to_be_empty()
    remote.vocal("session", "unmute")
    until(is_recording)

    other = context.new_page()
    other.goto(f"http://127.0.0.1:{tunnel.port}/#token=wrong")
    shows(other, "Not paired")
    os.kill(remote.status()["pid"], signal.SIGKILL)
    shows(page, "Reconnecting")
    context.clock.fast_forward(20_000)
    shows(page, "No answer")
    until(lambda: not is_recording())


def test_a_local_session_shows_the_same_page(live, stack):
    live.start()
    port, token = pages.address_in(live.vocal("session", "page", "--port", "0").stdout)
    page = stack.enter_context(pages.browser("chromium", live.room)).new_page()
    page.goto(f"http://127.0.0.1:{port}/#token={token}")
    shows(page, "Standing by")
    page.get_by_role("button", name="Hold to talk").press("Enter")
    live.room.say(script("Show me the results."))
    page.keyboard.press("Enter")
    expect(page.locator(".said-by-you")).to_contain_text("me the results", **SLOW)
    page.get_by_role("button", name="Mute").click()
    until(lambda: live.room.streams() == 1)
    refused = live.vocal("session", "start", "--link", "browser")
    assert refused.returncode == 2 and "vocal session stop" in refused.stderr
