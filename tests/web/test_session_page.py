"""The session's page in Chromium, against a scripted session. tests/page/ has it against a real one."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from support import needs
from support.pages import PHONE, assert_accessible, shows, started
from support.scripted_session import ScriptedSession
from support.sessions import until
from support.tunnel import Tunnel

WATCH_TRACKS = """
    const devices = navigator.mediaDevices ?? {}, open = devices.getUserMedia?.bind(devices), tracks = [];
    devices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
    window.isRecording = () => tracks.some((track) => track.readyState === "live");
"""
LONG = "\n".join(f"echo step number {number} of the deployment" for number in range(60))


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        yield playwright.chromium.launch(executable_path=needs.program("chromium", "chromium"), args=flags)


@pytest.fixture
def context(chromium):
    errors = []
    with chromium.new_context(viewport=PHONE) as opened:
        opened.add_init_script(WATCH_TRACKS)
        opened.on("weberror", lambda failure: errors.append(failure.error))
        yield opened
    assert errors == []


@pytest.fixture
def session():
    with ScriptedSession() as opened:
        yield opened


@pytest.fixture
def tunnel(session):
    with Tunnel(session.port) as opened:
        yield opened


@pytest.fixture
def page(context, session, tunnel):
    opened = started(context, tunnel.port, session.token)
    shows(opened, "Standing by")
    return opened


def ask(session, text, number=1, options=(), answer="aloud"):
    session.view["questions"] = [{"id": number, "text": text, "options": list(options), "answer": answer}]


def button(page, name):
    return page.get_by_role("button", name=name)


def is_recording(page, wanted):
    until(lambda: page.evaluate("isRecording()") == wanted)


def test_space_talks_whichever_control_has_the_focus(page, session):
    def hold_space():
        session.received.clear()
        page.keyboard.down("Space")
        until(lambda: session.received.count("held") > 20)
        page.keyboard.up("Space")
        until(lambda: session.received[-1] != "held")

    for state in ("Muted", "Standing by"):
        button(page, "Mute").click()
        shows(page, state)
    hold_space()
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "false")
    box = page.get_by_label("Listen only while I hold")
    box.click()
    hold_space()
    page.keyboard.press("Space")
    expect(box).to_be_checked()
    for key in ("Shift+Tab", "Tab"):
        page.keyboard.press(key)
    hold_space()
    assert session.received[-1] == "shut" and box.is_checked()
    page.keyboard.press("Space")
    expect(box).not_to_be_checked()


def test_the_place_that_is_being_read_is_marked(page, session):
    text = "-    if x < low:\n+    if x <= low:  # <b>"
    session.view["reading"] = {"place": "hunk 1 of 3, ranges.py, line 11", "text": text}
    marked = page.get_by_role("region", name="Reading hunk 1 of 3, ranges.py, line 11")
    expect(marked.locator(".added")).to_have_text("+    if x <= low:  # <b>")
    assert_accessible(page)
    session.view["reading"] = None
    expect(page.locator("#reading")).to_be_hidden()


def test_each_request_opens_at_its_top_with_room_to_be_read(page, session):
    request = page.get_by_role("group", name="The whole request")
    ask(session, LONG)
    expect(page.get_by_text("Scroll for the rest.")).to_be_visible()
    request.evaluate("(box) => (box.scrollTop = box.scrollHeight)")
    expect(page.get_by_text("Scroll for the rest.")).to_be_hidden()
    ask(session, f"rm -rf x &&\n{LONG}", 2)
    expect(request).to_contain_text("rm -rf x")
    assert request.evaluate("(box) => box.scrollTop") == 0
    broken = """(box) => [...box.textContent.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(box.firstChild, index);
        range.setEnd(box.firstChild, index + word.length);
        return range.getClientRects().length > 1;
    }).length"""
    assert request.locator("pre").evaluate(broken) == 0
    page.set_viewport_size({"width": 740, "height": 360})
    assert request.bounding_box()["height"] > 200
    for part in (request, button(page, "Hold to talk"), page.get_by_text("Answer aloud")):
        expect(part).to_be_in_viewport(ratio=1)


def test_a_question_is_shown_as_written_with_what_to_do(page, session):
    ask(session, "Which file?", options=["src/app_v2.py", "config.yaml"])
    expect(page.locator("#question li")).to_have_text(["src/app_v2.py", "config.yaml"])
    for answer, words in [
        ("keyboard", "agent's window. This"),
        ("unmute", "Unmute"),
        ("start", "Press Start"),
    ]:
        ask(session, "Which file?", answer=answer)
        expect(page.locator("#question")).to_contain_text(words)
        expect(page.locator("#question")).not_to_contain_text("Answer aloud,")


def test_the_conversation_shows_markdown_outcomes_and_words_under_way(page, session):
    reply = "# Done\n- **one**\n- <img src=x> ![chart](/c.png)\n\n|a|b|\n|-|-|\n|1|2|\n\n```\nx = 1\n```"
    session.add_line("agent", reply, name="Claude")
    session.add_line("permission", "rm -rf build\u202e", outcome="refused")
    session.add_line("note", "Someone else's words were left out.")
    session.view["wordsSoFar"] = "Use the other"
    ask(session, "make", options=["Yes", "No"])
    agent = page.locator(".said-by-agent")
    expect(agent.locator("li")).to_have_text(["one", "<img src=x> chart"])
    expect(agent.locator(".heading, strong, td, pre, img")).to_have_text(["Done", "one", "1", "2", "x = 1"])
    expect(page.locator(".said-by-permission .words")).to_have_text("rm -rf build\\u{202e}Refused")
    expect(page.locator(".said-by-note")).to_contain_text("left out")
    expect(page.locator("#so-far")).to_have_text("Use the other")
    assert_accessible(page)


def test_words_spoken_in_an_outage_go_before_the_mute_that_followed_them(page, session, tunnel):
    tunnel.cut()
    shows(page, "Reconnecting")
    page.wait_for_timeout(300)
    button(page, "Mute").click()
    is_recording(page, False)
    session.received.clear()
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("What you said meanwhile has been sent.")
    shows(page, "Muted")
    muted_at = session.received.index({"microphone": False})
    assert "sound" in session.received[:muted_at] and "sound" not in session.received[muted_at:]
    button(page, "Dismiss").click()
    expect(page.locator("#notice")).to_be_empty()


def test_words_that_a_mute_from_elsewhere_kept_out_are_owned_up_to(page, session, tunnel):
    tunnel.cut()
    shows(page, "Reconnecting")
    page.wait_for_timeout(300)
    session.view["microphoneIsOpen"] = False
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("was not heard, since the session had been muted.")
    session.add_line("you", "Hello again.")
    expect(page.locator("#notice")).to_be_empty()


def test_the_microphone_closes_for_a_session_that_stays_silent(context, session, tunnel):
    context.clock.install()
    page = started(context, tunnel.port, session.token)
    shows(page, "Standing by")
    tunnel.cut()
    shows(page, "Reconnecting")
    page.wait_for_timeout(300)
    is_recording(page, True)
    context.clock.fast_forward(20_000)
    expect(page.locator(".glance-hint")).to_have_text(re.compile("microphone is closed.*have been killed"))
    is_recording(page, False)
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("in the first 20 s has been sent, and nothing after")
    is_recording(page, True)


def test_a_reload_while_muted_stays_muted_even_where_no_sound_may_start(page, session):
    button(page, "Mute").click()
    until(lambda: not session.view["microphoneIsOpen"])
    # As a browser does that has seen no click. Playwright's own calls count as one.
    page.add_init_script("""
        let mayPlay = false;
        addEventListener("pointerdown", () => (mayPlay = true));
        const get = () => (mayPlay ? "running" : "suspended");
        Object.defineProperty(AudioContext.prototype, "state", { get });
    """)
    page.reload()
    shows(page, "Muted")
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#notice")).to_be_empty()
    is_recording(page, False)
    button(page, "Mute").click()
    shows(page, "Standing by")
    is_recording(page, True)


def test_an_old_address_unpairs_no_other_tab_and_a_notice_goes_with_its_cause(page, context, tunnel):
    other = context.new_page()
    other.goto(f"http://127.0.0.1:{tunnel.port}/#token=earlier")
    shows(other, "Not paired")
    page.reload()
    shows(page, "Standing by")
    other.reload()
    expect(other.locator("#notice")).to_contain_text("Another tab has the microphone.")
    page.close()
    shows(other, "Ready to start")
    expect(other.locator("#notice")).to_be_empty()
