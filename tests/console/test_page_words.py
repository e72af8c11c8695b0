"""The console as a newcomer meets it: getting in, plain words, and a recording that is never lost."""

import re

from playwright.sync_api import expect

from support import commands
from support.browsers import SLOW, press, save, watch_stages
from support.console import running


def test_the_bare_address_says_where_the_token_is_and_works_until_the_console_stops(browser, console):
    with browser.new_context("desktop", False) as context:
        page = context.new_page()
        with running(env=console.environment) as first:
            page.goto(first.base)
            expect(page.locator("main")).to_contain_text(
                "address that vocal console printed", use_inner_text=True
            )
            expect(page.locator("#voice")).to_be_hidden()
            page.goto(first.url)
            expect(page.locator("#unsaved")).to_have_text("Everything is saved")
            assert page.url == f"{first.base}/"
            page.reload()
            expect(page.locator("#unsaved")).to_have_text("Everything is saved")
        with running("--port", first.base.rpartition(":")[2], env=console.environment) as second:
            page.reload()
            expect(page.locator("#unpaired")).to_be_visible()
            page.goto(second.url)
            expect(page.locator("#unsaved")).to_have_text("Everything is saved")


def test_a_recording_outlasts_a_double_click_and_a_text_file(visit, tmp_path):
    visit.expected_statuses = {400}
    page = visit()
    page.get_by_label("Recognition provider").select_option("openai")
    recorder = page.locator("#hearing-recorder")
    press(recorder, "Record")
    expect(recorder.locator("meter")).not_to_have_js_property("value", 0)
    expect(recorder.locator("meter")).to_have_js_property("value", 0)  # The speech has come and gone.
    recorder.get_by_role("button", name="Stop").dblclick(delay=60)
    expect(recorder).to_contain_text("The recording is transcribed.", **SLOW)
    expect(recorder.get_by_role("button", name="Record")).to_be_visible()

    (notes := tmp_path / "notes.txt").write_text("Dear diary")
    recorder.locator("input").set_input_files(notes)
    expect(recorder).to_contain_text(re.compile("notes.txt is not audio.*The recording is kept."))
    expect(recorder.locator("audio")).to_be_visible()
    expect(page.locator("#transcript")).to_contain_text("The build is broken.")
    press(recorder, "Transcribe again")
    expect(recorder).to_contain_text("The recording is transcribed.")


def test_settings_and_their_errors_are_in_the_pages_own_words(visit, console):
    visit.expected_statuses = {400}
    commands.vocal("settings", "sessionIdle=5400", env=console.environment)
    (console.home / ".env").write_text("VOCAL_MAX_WAIT=9")
    page = visit()
    idle = page.get_by_label("End a session").locator(":checked")
    expect(idle).to_have_text("90 minutes")
    press(page, "Reset to defaults…")
    press(page, "Reset")
    expect(idle).to_have_text("4 hours")
    name = page.get_by_label("The agent's name", exact=True)
    name.fill("R2D2")
    press(page, "Save")
    expect(page.locator("#save-note")).to_contain_text("The value of “The agent's name” is not valid.")
    expect(page.locator("#overridden")).to_contain_text("no effect on “Time to begin”")
    assert not re.search(r"\b[a-z]+[A-Z]|JSON|probe", page.locator("#session").inner_text())
    name.fill("राम")
    expect(page.locator("#line-session")).to_have_text(
        re.compile("'agentName=राम' && .*/vocal session start$")
    )
    save(page)


def test_what_cannot_work_is_refused(visit):
    visit.expected_statuses = {400}
    page = visit()
    page.get_by_label("Written").fill("TTL")
    page.get_by_label("Said as").fill("   ")
    page.keyboard.press("Enter")
    expect(page.locator("#said:user-invalid")).to_be_focused()
    expect(page.locator("#pronunciations code")).to_have_count(0)
    page.get_by_label("Sample text").fill("a" * 5001)
    press(page, "Save")
    expect(page.locator("#save-note")).to_contain_text("Give at most 5,000 characters.")
    expect(page.locator("#unsaved")).to_have_text("1 unsaved change")


def test_a_turn_names_its_end_word_and_its_timing_goes_out_of_date(visit):
    page = visit()
    page.get_by_label("Sample text").fill("Yes?")
    page.get_by_text("More about turns").click()
    page.get_by_label("End word").fill("over")
    glance = page.locator("#turn-glance")
    watch_stages(page)
    press(page, "Start a turn")
    expect(glance).to_contain_text("Say “over” when you are done.", **SLOW)
    expect(page.locator("#turn-words")).to_contain_text(re.compile("second file", re.I), **SLOW)
    press(page, "I'm done")
    expect(page.locator("#turn-note")).to_have_text("The turn is over.", **SLOW)
    assert page.evaluate("stages")[-3:] == ["Transcribing", "Saying it back", "Ready"]
    old = page.locator("#turn").get_by_text("Out of date")
    expect(old).to_be_hidden()
    page.get_by_role("radio", name="Patient").check()
    expect(old).to_be_visible()


def test_an_interruption_is_shown_as_hearing_and_its_end_as_the_end(visit):
    page = visit()
    page.get_by_label("Sample text").fill("I will now read out the whole of the long report. " * 8)
    watch_stages(page)
    press(page, "Start a turn")
    expect(page.locator("#turn-glance")).to_contain_text("Saying it back", **SLOW)
    expect(page.locator("#turn-words")).to_contain_text(re.compile("spoken.*second file", re.I))
    stages = page.evaluate("stages")
    assert stages[:1] + stages[-3:] == ["Speaking", "Hearing you", "Transcribing", "Saying it back"]
    assert "Listening" not in stages
