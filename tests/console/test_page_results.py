"""What the page shows is true of its fields, and its work is asked for and can be stopped."""

import re

from playwright.sync_api import expect
from starlette.responses import JSONResponse

from support.browsers import SIZES, SLOW, press, save
from support.console import running
from support.loopback import HANG
from support.sessions import until

REFUSED = JSONResponse({"error": {"message": "No."}}, 401)
PLAYING = "[...document.querySelectorAll('audio')].filter((audio) => !audio.paused).map((a) => a.ariaLabel)"


def with_quick_engines(page):
    page.get_by_label("Recognition provider").select_option("openai")
    return page


def choose(page, section, path):
    page.locator(f"#{section} input[type=file]").set_input_files(path)


def test_an_error_goes_with_its_cause(visit, console):
    visit.expected_statuses = {401, 502, 503}
    with running(env=console.environment) as first:
        page = visit(url=first.url)
        page.get_by_label("Speech provider").select_option("elevenlabs")
        press(page, "Play sample")
        for note in ("#voice-note", "#voices-note"):
            expect(page.locator(note)).to_contain_text("ELEVENLABS_API_KEY is not set.")
        page.get_by_label("Speech provider").select_option("openai")
        expect(page.locator("#voice .bad")).to_have_count(0)
        console.servers.fail("tts", HANG)
        press(page, "Play sample")
        until(lambda: page.evaluate("true") and console.servers.seen("tts"), 15)
        with page.expect_response("**/api/synthesize") as cut_off:
            first.process.terminate()
        assert cut_off.value.status == 503 and first.process.wait(15) == 143
    expect(page.locator("footer")).to_contain_text("The console is not answering.")
    expect(page.locator("#voice-note")).to_contain_text("The console is not answering.")
    with running("--port", first.base.rpartition(":")[2], env=console.environment) as second:
        expect(page.locator("footer")).to_contain_text("printed at its last start")
        with page.context.new_page() as other:
            other.goto(second.url)
            expect(other.locator("#unsaved")).to_be_visible()
        expect(page.locator("footer .bad")).to_have_count(0)
        expect(page.get_by_text("The console is not answering.")).to_have_count(0)
        expect(page.locator("#commands pre")).to_have_count(3)
        expect(page.locator("#unsaved")).to_have_text("1 unsaved change")
        page.close()


def test_a_key_that_is_added_as_the_page_says_clears_its_errors(visit, console):
    visit.expected_statuses = {502}
    page = visit()
    key = page.locator("#findings li", has_text="ElevenLabs key")
    expect(key.locator(".dot")).to_have_class("dot ")
    page.get_by_label("Speech provider").select_option("elevenlabs")
    expect(key.locator(".dot")).to_have_class("dot bad")
    save(page)
    press(page, "Play sample")
    for note in ("#save-note", "#voice .field .warn"):
        expect(page.locator(note).filter(has_text="won't work until it has a key")).to_be_visible()
    for note in ("#voice-note", "#voices-note"):
        expect(page.locator(note)).to_contain_text("Put ELEVENLABS_API_KEY=your-key in ~/.env")

    (console.home / ".env").write_text("ELEVENLABS_API_KEY=a-key-for-the-test")
    expect(page.locator("#voices")).to_contain_text("Harriet", **SLOW)
    expect(key.locator(".dot")).to_have_class("dot good")
    expect(page.locator(":is(#voice, footer) :is(.bad, .warn):not(:empty)")).to_have_count(0)


def test_a_replay_is_marked_old_once_it_no_longer_matches(visit, console, recording, tmp_path):
    visit.expected_statuses = {400, 502}
    page = with_quick_engines(visit())
    old, note = page.locator("#pace").get_by_text("Out of date"), page.locator("#pace-recorder")
    choose(page, "pace", recording(0.3, "The build is broken.", 0.3))
    session = "In a session, your words go out after 0.3\u00a0s, and the agent may act after 1.8\u00a0s."
    expect(page.locator("#lane-normal")).to_contain_text(session, **SLOW)
    for wait in ("waited", "careful"):
        expect(page.locator(f"#lane-normal .in-session .{wait}")).to_be_visible()
    expect(old).to_be_hidden()

    page.get_by_text("More about turns").click()
    page.get_by_label("Fixed wait").press_sequentially("45")
    expect(note).to_contain_text("Set it to a number from 0.1 to 30.")
    expect(old).to_be_visible()
    expect(page.locator("#advice, #own-lanes")).to_have_text(["", ""])
    page.get_by_label("Fixed wait").fill("")
    expect(old).to_be_hidden()
    expect(note.locator(".bad")).to_have_count(0)

    with (large := tmp_path / "large.wav").open("wb") as file:
        file.truncate(100_000_001)
    choose(page, "pace", large)
    expect(note).to_contain_text("large.wav is over the limit")
    expect(old).to_be_visible()
    press(page, "Replay again")
    expect(old).to_be_hidden()

    page.get_by_label("Vocabulary").fill("Zod")
    expect(old).to_be_visible()
    console.servers.fail("stt", REFUSED)
    press(page, "Replay again")
    expect(note).to_contain_text("wants a key")
    expect(old).to_be_visible()


def test_the_replay_gives_up_as_a_turn_does(visit, recording):
    page = with_quick_engines(visit())
    page.get_by_text("More about turns").click()
    page.get_by_label("Time to begin").fill("2")
    choose(page, "pace", recording(20, "Fix it."))
    for pace in ("quick", "normal", "patient"):
        expect(page.locator(f"#lane-{pace}")).to_have_text(
            "Gives up at 2.0\u00a0s, before you begin.", **SLOW
        )
    expect(page.locator("#advice")).to_contain_text("Raise the time to begin")


def test_a_failed_transcription_can_be_tried_again(visit, console, recording):
    visit.expected_statuses = {502}
    page = with_quick_engines(visit())
    console.servers.fail("stt", REFUSED)
    choose(page, "hearing", recording("The build is broken."))
    expect(page.locator("#hearing-recorder")).to_contain_text("vocal settings openaiKeyVariable=NAME")
    again = page.get_by_role("button", name="Transcribe again")
    again.press("Enter")
    expect(page.locator("#transcript")).to_contain_text("The build is broken.")
    expect(again).to_be_focused()
    page.get_by_label("Vocabulary").fill("Zod")
    expect(page.locator("#hearing").get_by_text("Out of date")).to_be_visible()


def test_a_download_is_asked_for_and_can_be_cancelled(visit, console, recording):
    visit.expected_statuses = {400}
    page, model = visit(), "Recognition model"
    note = page.locator("#pace-recorder")
    page.get_by_label("Language").fill("ja")
    choose(page, "pace", recording("Fix it."))
    expect(note).to_contain_text("openai/whisper-base (about 290 MB)")
    page.get_by_label(model).fill("smal")
    expect(note).to_contain_text("Did you mean small?")
    page.get_by_label(model).fill("small")
    expect(note).to_contain_text("openai/whisper-small (about 970 MB)")
    press(note, "Not now")
    expect(note).to_contain_text("Nothing was downloaded.")
    assert not console.servers.seen("hub")

    footer = page.locator("footer").bounding_box()
    press(note, "Replay again")
    press(note, "Download")
    expect(page.locator("#tasks")).to_contain_text("of 970 MB")
    assert page.locator("footer").bounding_box() == footer
    work = page.locator("#work").bounding_box()
    assert work["x"] + work["width"] <= page.locator("main").bounding_box()["x"], "it covers the results"
    page.set_viewport_size(SIZES["phone"])
    assert page.locator("#work").bounding_box()["y"] >= page.locator("footer").bounding_box()["y"]
    press(page, "Cancel the download of openai/whisper-small")
    expect(note).to_contain_text("The download was cancelled.")
    assert console.servers.download_stopped.wait(30)
    expect(page.locator("#work li")).to_have_count(0)


def test_a_hung_server_can_be_cancelled_and_holds_up_no_local_replay(visit, console, recording):
    page, note = with_quick_engines(visit()), "#pace-recorder"
    console.servers.fail("stt", HANG)
    choose(page, "pace", recording("Yes, go ahead."))
    expect(page.locator("#tasks")).to_contain_text("Replaying")
    press(page.locator(note), "Cancel")
    expect(page.locator(note)).to_contain_text("Cancelled.")
    page.get_by_label("Recognition provider").select_option("local")
    expect(page.locator("#lane-quick")).to_contain_text(re.compile("go ahead", re.I), **SLOW)
    assert len(console.servers.seen("stt")) == 1 and console.servers.hanging, "it waited for the time-out"


def test_one_sound_plays_at_a_time_and_a_double_click_starts_a_turn(visit, recording):
    page = with_quick_engines(visit())
    choose(page, "hearing", recording("Fix it.", 20))
    for count in (1, 2):
        press(page, "Play sample")
        expect(page.locator("#takes audio")).to_have_count(count)
    for player in (page.locator("#takes audio").first, page.locator("#hearing audio")):
        player.evaluate("(audio) => audio.play()")
        assert page.evaluate(PLAYING) == [player.get_attribute("aria-label")]
    page.get_by_role("button", name="Start a turn").dblclick()
    expect(page.locator("#turn-glance")).to_contain_text(re.compile("Speaking|Listening|Hearing"), **SLOW)
    assert page.evaluate(PLAYING) == []
