"""What the page shows, in Chromium. The session has its own microphone, so the page has no sound."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from support import pages
from support.pages import assert_accessible, assert_follows, button, shows
from support.scripted_session import ScriptedSession
from support.sessions import until
from vocal.turn import commands as c
from vocal.turn.standing import VOICE_NOTE

LONG = "\n".join(f"echo step number {number} of the deployment" for number in range(60))
REMARK = "Oh, and when you're done, push it."
TABLES = {
    "question": "Edit `app_v2.py` or **config.yaml**?",
    "options": [
        {"label": "Migrate", "description": "Keeps every row"},
        {"label": "Rebuild", "description": "DROPS the old tables"},
    ],
}


@pytest.fixture
def session(request, tmp_path):
    with ScriptedSession(tmp_path, "device", **getattr(request, "param", {})) as opened:
        yield opened


@pytest.fixture
def page(context, session, tunnel):
    return pages.opened(context, tunnel.port, session.token)


def add_replies(page, session, count=1):
    for _ in range(count):
        number = next(session.numbers)
        session.show(c.Replying(number, "shop", text := f"Reply {number}. " + "It takes a few lines. " * 6))
    expect(page.locator("#lines > li").last).to_contain_text(text)


def test_the_newest_line_stays_in_view_whatever_happens_to_the_page(page, session, tunnel):
    def lose_the_tunnel():
        tunnel.cut()
        shows(page, "Reconnecting")
        tunnel.mend()
        expect(page.locator("#notice")).to_contain_text("The connection was lost")

    def open_a_request():
        session.hook("permission", command="make")
        expect(page.locator("#question")).to_be_visible()

    add_replies(page, session, 20)
    shorten = lambda: page.set_viewport_size({"width": 360, "height": 590})  # noqa: E731
    for upset in (page.reload, lose_the_tunnel, shorten, open_a_request):
        upset()
        assert_follows(page)
        add_replies(page, session)
        assert_follows(page)


def test_a_reader_of_earlier_lines_is_left_there_and_has_a_way_back(page, session):
    add_replies(page, session, 20)
    earlier = page.locator("#lines > li").nth(5)
    earlier.scroll_into_view_if_needed()
    expect(button(page, "newest")).to_be_visible()
    place = earlier.bounding_box()["y"]
    add_replies(page, session, 3)
    assert earlier.bounding_box()["y"] == pytest.approx(place, abs=1)
    button(page, "newest").click()
    add_replies(page, session)
    assert_follows(page)
    expect(button(page, "newest")).to_be_hidden()


def test_the_address_says_what_to_do_while_no_session_answers(page, session, tunnel):
    page.evaluate("async () => void (await navigator.serviceWorker.ready)")
    tunnel.cut()
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("No vocal session answers here")
    assert_accessible(page)
    tunnel.mend()
    shows(page, "Standing by")
    direct = pages.opened(page.context, session.port, session.token)
    direct.evaluate("async () => void (await navigator.serviceWorker.ready)")
    session.__exit__()
    shows(direct, "Session ended")
    until(lambda: direct.reload() and "vocal session start" in direct.inner_text("body"), pages.WAIT_S)


def test_a_microphone_with_no_signal_is_shown_with_its_fix_for_as_long_as_that_lasts(page, session):
    session.show(replace(session.view, state="no signal", problem="Unmute it."))
    expect(page.locator("#announced")).to_have_text("No signal. Unmute it.")
    shows(page, "No signal")
    session.show(session.view)
    shows(page, "Standing by")


def test_the_place_that_is_being_read_is_marked(page, session):
    session.show(c.Marked("hunk 1 of 3, ranges.py, line 11", "-    if x < low:\n+    if x <= low:  # <b>"))
    marked = page.get_by_role("region", name="Reading hunk 1 of 3, ranges.py, line 11")
    expect(marked.locator(".added")).to_have_text("+    if x <= low:  # <b>")
    assert_accessible(page)
    session.show(c.Marked())
    expect(page.locator("#reading")).to_be_hidden()


def test_each_request_opens_at_its_top_with_room_to_be_read(page, session):
    request = page.get_by_role("group", name="The whole request")
    first = session.hook("permission", command=LONG)
    expect(page.get_by_text("Scroll for the rest.")).to_be_visible()
    request.evaluate("(box) => (box.scrollTop = box.scrollHeight)")
    expect(page.get_by_text("Scroll for the rest.")).to_be_hidden()
    first.hang_up()
    session.hook("permission", command=f"rm -rf x &&\n{LONG}\u202eend")
    expect(request).to_contain_text("rm -rf x")
    expect(request).to_contain_text("\\u{202e}end")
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


def test_a_question_is_shown_as_written_with_its_descriptions_and_then_the_choice(page, session):
    job = session.hook(
        "permission", "AskUserQuestion", questions=[TABLES, TABLES | {"question": "And then?"}]
    )
    options = ["MigrateKeeps every row", "RebuildDROPS the old tables"]
    expect(page.locator("#question pre")).to_have_text(TABLES["question"])
    expect(page.locator("#question li")).to_have_text(options)
    assert_accessible(page)
    for answer in ("Option two.", "Option one."):
        session.until_listening()
        session.say(answer, 3)
    session.result(job)
    expect(page.locator(".outcome")).to_have_text(["You chose: Rebuild", "You chose: Migrate"])
    expect(page.locator(".said-by-permission li")).to_have_text(options * 2)
    expect(page.locator("#question")).to_be_hidden()


@pytest.mark.parametrize("session", [{"voice_approval": False}], indirect=True)
def test_a_question_for_the_keyboard_says_so(page, session):
    session.hook("permission", "AskUserQuestion", questions=[TABLES])
    expect(page.locator("#question .how")).to_contain_text("can't be answered by voice")


def test_a_past_permission_says_what_became_of_it(page, session):
    def answered(words):
        session.until_listening()
        session.say(words, 3)

    def hook(name):
        return lambda job: session.hook(name, command="ls\u202e")

    endings = [
        ("Allowed", lambda job: answered("Yes, I confirm, please go ahead.")),
        ("Refused", lambda job: answered("No.")),
        ("Allowed by key", hook("after-tool")),
        ("Closed in the agent's window", lambda job: job.hang_up()),
        ("Allowed by key", lambda job: (job.hang_up(), hook("after-tool")(job))),
        ("Abandoned: the agent went on to something else", hook("idle")),
        ("Refused, since you said something else", lambda job: answered("Claude, look at the logs first.")),
    ]
    for _, end in endings:
        end(session.hook("permission", command="ls\u202e"))
    session.result(session.converse())
    session.hook("permission", command="make")
    session.__exit__()
    told = [*(words for words, _ in endings), "Still open when the session ended"]
    expect(page.locator(".outcome")).to_have_text(told)
    expect(page.locator(".said-by-permission pre").first).to_contain_text("ls\\u{202e}")
    assert_accessible(page)


def test_a_reply_is_drawn_and_its_unspoken_rest_is_given_as_written(page, session):
    reply = "# Done\n- **one**\n- <img src=x> ![chart](/c.png)\n\n|a|b|\n|-|-|\n|1|2|\n\n```\nx = 1\n```"
    session.show(c.Replying(101, "shop", reply), c.Replied(101, "", "Done."), c.WordsSoFar("Use the other"))
    agent = page.locator(".said-by-agent")
    expect(agent.locator("li")).to_have_text(["one", "<img src=x> chart"])
    expect(agent.locator(".heading, strong, td, pre, img")).to_have_text(["Done", "one", "1", "2", "x = 1"])
    expect(page.locator("#so-far")).to_have_text("Use the other")
    session.show(
        c.Replying(102, "shop", "I fixed __init__.py, and left `db_pool.py` at v1.2."),
        c.Replied(102, "I fixed dunder init dot pie,", "and left D B pool dot pie at version 1 point 2."),
    )
    expect(agent.last.locator(".words")).to_have_text("I fixed __init__.py, and left db_pool.py at v1.2.")
    rests = ["None of this was spoken.", "Not spoken: and left db_pool.py at v1.2."]
    expect(page.locator(".unspoken")).to_have_text(rests)
    assert_accessible(page)


def test_a_continuation_is_one_line_and_only_words_that_were_taken_back_are_struck_out(page, session):
    job = session.converse()
    session.until_listening()
    session.say("Delete the old folder.", 1.2)
    session.result(job)
    session.say("But keep the notes.", 3)
    session.result(session.converse())
    session.say("Claude, scratch that.", 8)  # The agent has them already, so it is told.
    session.result(session.converse())
    session.say("Claude, push it.", 3)
    session.say("Claude, scratch that.", 3)
    expect(page.locator(".said-by-you .words").first).to_have_text(
        "Delete the old folder. But keep the notes."
    )
    expect(page.locator(".said-by-you")).to_have_count(4)
    expect(page.locator(".said-by-you s")).to_have_text(["Claude, push it."])


@pytest.fixture
def known(session):
    session.know_voice()
    session.exchange("Ready?", "Run the tests.")
    session.wait(20)


def test_what_was_left_out_is_shown_with_why_and_its_button_sends_that_alone(page, session, known):
    for words in ("Did you feed the cat?", REMARK):
        session.say(words, 2, for_s=2)
    for words in ("We should order lunch.", "Pizza would be fine."):
        session.say(words, 2, for_s=2.5, distance=3.0)
    rows = page.get_by_role("region", name="Left out").get_by_role("listitem")
    because = 'Because it did not begin with "Claude".Send'
    others = "Speech that may be someone else'sBecause it did not sound like your voice.Send"
    expect(rows).to_have_text([f"Did you feed the cat?{because}", REMARK + because, others])
    assert session.recognized == ["Did you feed the cat?", REMARK]
    assert_accessible(page)
    button(rows.nth(1), "Send").click()
    expect(rows).to_have_text([f"Did you feed the cat?{because}", others])
    button(rows.first, "Send").dispatch_event("click", {"detail": 2})
    button(rows.last, "Send").click()
    expect(page.locator(".said-by-you .words")).to_have_text(
        ["Run the tests.", REMARK, "Pizza would be fine."]
    )
    expect(rows).to_have_count(1)  # No earlier words of the colleague's come up under the pointer.
    own, other = (entry.turn for entry in session.stored.values())
    assert own.notes[0].startswith("sent late") and VOICE_NOTE in other.notes and "approve" not in own.may


def test_what_was_left_out_leaves_the_page_with_its_minute_or_the_connection(page, session, tunnel, known):
    session.say("Did you feed the cat?", 2, for_s=2)
    expect(page.locator("#left-out")).to_contain_text("the cat")
    tunnel.cut()
    shows(page, "Reconnecting")
    assert "the cat" not in page.content()
    tunnel.mend()
    session.wait(55)
    expect(page.locator("#left-out")).to_contain_text("the cat")
    session.wait(5)
    expect(page.locator("#left-out")).to_be_hidden()
    assert "the cat" not in page.content()
