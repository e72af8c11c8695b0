"""The page's buttons, keys and microphone in Chromium, and what an outage does to them."""

import re

import pytest
from playwright.sync_api import expect

from support import pages, sessions
from support.pages import assert_accessible, button, shows, started
from vocal.turn import requests as r
from vocal.turn.result import CUT_NOTE


@pytest.fixture
def page(context, session, tunnel):
    opened = started(context, tunnel.port, session.token)
    shows(opened, "Standing by")
    return opened


def until(condition):
    return sessions.until(condition, pages.WAIT_S)


def is_recording(page, wanted):
    until(lambda: page.evaluate("isRecording()") == wanted)


def hold(page, session, is_down):
    (page.keyboard.down if is_down else page.keyboard.up)("Space")
    until(lambda: session.is_held == is_down)


def cut(page, tunnel):
    """It returns once the page has kept some sound."""
    tunnel.cut()
    shows(page, "Reconnecting")
    page.evaluate("""async () => {
        const { sound } = (await import("/static/state.js")).state, { onBlock } = sound;
        await new Promise((resolve) => (sound.onBlock = (block) => resolve(onBlock(block))));
    }""")


def test_space_talks_whichever_control_has_the_focus(page, session):
    def hold_space():
        session.received.clear()
        page.keyboard.down("Space")
        until(lambda: session.received.count("held") > 20)
        hold(page, session, False)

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


def test_space_does_not_undo_a_click_on_mute_in_a_second_tab(page, context, session, tunnel):
    second = pages.opened(context, tunnel.port, session.token)
    button(second, "Mute").click()
    second.keyboard.press("Space")
    assert button(second, "Mute").get_attribute("aria-pressed") == "true"
    is_recording(page, False)
    for key in ("Shift+Tab", "Tab", "Space"):
        second.keyboard.press(key)
    is_recording(page, True)
    assert [order for order in session.received if "mute" in order] == ["mute", "unmute"]


def test_m_mutes_on_any_layout(page):
    presses = [(",", "KeyM", False), ("м", "KeyV", False), ("ь", "KeyM", True), ("m", "Semicolon", False)]
    for key, code, is_muted_then in presses:
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
        assert button(page, "Mute").get_attribute("aria-pressed") == str(is_muted_then).lower()


def test_presses_that_cancel_out_leave_the_page_following_the_session(page, session):
    page.evaluate("() => [1, 2].forEach(() => document.getElementById('mute').click())")
    until(lambda: "unmute" in session.received)
    is_recording(page, True)
    session.post(r.Microphone(0, False))
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "true")
    is_recording(page, False)
    assert_accessible(page)


@pytest.mark.parametrize("session", [{"link": "browser"}, {"link": "device"}], indirect=True, ids=str)
def test_the_button_pauses_a_reply_until_it_is_let_go(context, session):
    page = (started if session.view.is_away else pages.opened)(context, session.port, session.token)
    shows(page, "Standing by")
    job = session.converse("The parser drops the last line of the file, and I can fix that.")
    session.wait(1)
    hold(page, session, True)
    session.wait(10)
    shows(page, "Paused")
    assert session.speak and not session.is_sounding
    hold(page, session, False)
    session.until_listening()
    session.say("Go on.")
    turn = session.result(job)
    assert not turn.interrupted and not turn.unspoken


def test_unmute_is_heard_with_the_button_held(page, session):
    session.say("Claude, mute.", 4)
    expect(page.locator(".glance-hint")).to_have_text("Only “unmute” is listened for.")
    hold(page, session, True)
    session.say("Unmute.", 0, for_s=0.5)
    hold(page, session, False)
    session.until_said("I'm listening.")
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("for_s", [0.9, 3], ids=["before its opening is judged", "after that"])
def test_mute_in_mid_sentence_marks_it_as_cut_off(page, session, for_s):
    session.say("Claude, delete every branch", 0, for_s=for_s)
    page.keyboard.press("m")
    until(lambda: not session.view.microphone_is_open)
    session.wait(5)
    assert [CUT_NOTE in entry.turn.notes for entry in session.stored.values()] == [True]
    expect(page.locator(".said-by-note")).to_contain_text("the end of that may be missing")


def test_words_spoken_in_an_outage_go_before_the_mute_that_followed_them(page, session, tunnel):
    cut(page, tunnel)
    button(page, "Mute").click()
    is_recording(page, False)
    session.received.clear()
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("What you said meanwhile has been sent.")
    shows(page, "Muted")
    muted_at = session.received.index("mute")
    assert "sound" in session.received[:muted_at] and "sound" not in session.received[muted_at:]
    button(page, "Dismiss").click()
    expect(page.locator("#notice")).to_be_empty()


def test_words_that_a_mute_from_elsewhere_kept_out_are_owned_up_to(page, session, tunnel):
    cut(page, tunnel)
    session.post(r.Microphone(0, False))
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("was not heard, since the session had been muted.")
    session.post(r.Microphone(0, True))
    session.say("Claude, hello again.", 3)
    expect(page.locator("#notice")).to_be_empty()


def test_the_microphone_closes_for_a_session_that_stays_silent(context, session, tunnel):
    context.clock.install()
    page = started(context, tunnel.port, session.token)
    shows(page, "Standing by")
    cut(page, tunnel)
    is_recording(page, True)
    context.clock.fast_forward(20_000)
    shows(page, "No answer")
    expect(page.locator(".glance-hint")).to_have_text(re.compile("microphone is closed.*have been killed"))
    is_recording(page, False)
    tunnel.mend()
    expect(page.locator("#notice")).to_contain_text("in the first 20 s has been sent, and nothing after")
    is_recording(page, True)


@pytest.mark.parametrize("is_from_here", [True, False], ids=["by its button", "by a command"])
def test_a_reload_while_muted_stays_muted_until_an_unmute(page, session, is_from_here):
    button(page, "Mute").click()
    until(lambda: not session.view.microphone_is_open)
    # As a browser does that has seen no click and does not listen. Playwright's own calls count as a click.
    page.add_init_script("""
        const get = () => (isRecording() ? "running" : "suspended");
        Object.defineProperty(AudioContext.prototype, "state", { get });
    """)
    page.reload()
    shows(page, "Muted")
    expect(button(page, "Mute")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#notice")).to_be_empty()
    is_recording(page, False)
    button(page, "Mute").click() if is_from_here else session.post(r.Microphone(0, True))
    shows(page, "Standing by")
    is_recording(page, True)


def test_an_old_address_unpairs_no_other_tab_and_a_notice_goes_with_its_cause(page, context, tunnel):
    other = pages.opened(context, tunnel.port, "earlier")
    shows(other, "Not paired")
    page.reload()
    shows(page, "Standing by")
    other.reload()
    expect(other.locator("#notice")).to_contain_text("Another tab has the microphone.")
    page.close()
    shows(other, "Ready to start")
    expect(other.locator("#notice")).to_be_empty()


def test_a_question_says_what_must_come_before_a_spoken_answer(context, session):
    page = pages.opened(context, session.port, session.token)
    session.hook("permission", command="make")
    how = page.locator("#question .how")
    expect(how).to_contain_text("Press Start to answer aloud")
    button(page, "Start").click()
    expect(how).to_have_text("Answer aloud, or in the agent's window.")
    page.get_by_label("Listen only while I hold").click()
    expect(how).to_contain_text("Hold the button and answer")
    button(page, "Mute").click()
    expect(how).to_contain_text("Unmute to answer aloud")


def test_the_controls_come_before_any_past_permission(context, session):
    for number in range(12):
        session.hook("permission", command=f"make part{number}").hang_up()
    page = pages.opened(context, session.port, session.token)
    expect(page.locator(".said-by-permission")).to_have_count(12)
    page.keyboard.press("Tab")
    expect(button(page, "Start")).to_be_focused()
    assert button(page, "Start").bounding_box()["y"] > page.locator("#scroller").bounding_box()["y"]
