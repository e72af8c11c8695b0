"""Status says what is so on the host now, and forgets no failure."""

import json

from playwright.sync_api import expect

from support import commands, needs
from support.browsers import SLOW, press
from support.console import running


def row(page, title):
    return page.locator("#status li", has=page.get_by_text(title, exact=True))


def test_status_says_what_doctor_says(visit, console):
    page = visit()
    said = commands.vocal("doctor", "--json", "--stt=openai", "--tts=openai", env=console.environment).stdout
    failed = [check for check in json.loads(said)["checks"] if not check["ok"]]
    assert [check["name"] for check in failed] == ["speaker", "microphone"]
    rows = page.locator("#findings li:has(.dot.bad)")
    expected = [f"{one['name'].title()}{one['detail']}{one['fix']}" for one in failed]
    expect(rows).to_have_text([text.replace("`", "") for text in expected])


def test_a_silent_microphone_stays_red_until_it_is_heard(visit, console, spoken):
    settings = {"VOCAL_STT_PROVIDER": "openai", "ALSA_CONFIG_PATH": None}
    with needs.virtual_room(quiet_hiss=False) as room:
        variables = {name: value for name, value in (console.environment | settings).items() if value}
        with running(env=variables | room.environment) as own:
            page = visit(url=own.url)
            microphone = row(page, "Microphone")
            expect(microphone).to_contain_text("not opened yet")
            press(page, "Check again")
            expect(microphone).to_contain_text("only zeros", **SLOW)
            expect(page.locator("#checks .dot.good")).to_have_count(2)

            with page.expect_response("**/api/check"):
                press(page, "Check Speaking · OpenAI-compatible")
            with page.expect_response("**/api/doctor"):
                page.get_by_label("Speech provider").select_option("kokoro")
            page.get_by_label("Speech provider").select_option("")
            expect(page.locator("#checks .dot.good")).to_have_count(2)
            expect(microphone.locator(".dot")).to_have_class("dot bad")

            with room.playing(spoken("Fix it."), loop=True):
                press(page, "Check again")
                expect(microphone.locator(".dot")).to_have_class("dot good")
            page.close()
