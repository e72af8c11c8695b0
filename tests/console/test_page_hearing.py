"""The Hearing section shows what was heard, how surely, and by what."""

import json
import re

from playwright.sync_api import expect

from support.browsers import SLOW, press


def test_words_come_with_their_times_and_the_recogniser_is_named(visit, recording):
    page = visit()
    expect(page.locator("#recognizer")).to_have_text("vocal hears with Parakeet, on this machine.")
    page.locator("#hearing input[type=file]").set_input_files(
        recording(1, "Open the second file.", 2, "Run the tests.")
    )
    phrases = page.locator("#transcript li")
    expect(phrases).to_have_count(2, **SLOW)
    expect(phrases.first.locator(".word b")).to_have_text(["Open", "the", "second", "file."])
    expect(phrases.first.locator(".word").first).to_have_text(re.compile(r"Open 0:0(0\.9|1\.\d) \d+%"))
    expect(phrases.last.locator(".word b")).to_have_text(["Run", "the", "tests."])
    expect(page.locator("#transcript")).to_contain_text("with Parakeet.")

    page.get_by_label("Recognition model").fill("small")
    expect(page.locator("#recognizer")).to_have_text(
        "vocal hears with openai/whisper-small, on this machine."
    )
    page.get_by_label("Recognition provider").select_option("openai")
    expect(page.locator("#recognizer")).to_contain_text("whisper-1, through OpenAI-compatible, which gets")


def test_doubts_are_marked_and_put_in_words(visit, recording):
    sure = {"Restart": 0.98, "<b>key": 0.6, "cog.": 0.2}
    words = [
        {"text": text, "startS": at, "endS": at + 1, "confidence": share, "doubted": share < 0.35}
        for at, (text, share) in enumerate(sure.items())
    ]
    heard = {"segments": [{"startS": 0, "endS": 3, "text": " ".join(sure)}], "words": words}
    heard |= {"candidates": {"key cog": ["Keycloak"]}, "model": "parakeet", "durationS": 3, "tookMs": 200}
    page = visit()
    page.route("**/api/transcribe", lambda route: route.fulfill(json=heard))
    page.locator("#hearing input[type=file]").set_input_files(recording(1))
    expect(page.locator(".word.unsure")).to_have_text("<b>key 0:01.0 60%")
    expect(page.locator(".word.doubted")).to_have_text("cog. 0:02.0 20%")
    expect(page.locator("#transcript .warn")).to_contain_text("doubted “cog”. “key cog” may be Keycloak.")


def test_learnt_words_are_used_current_and_compact(visit, console, recording):
    def teach(**projects):
        (file := console.home / "data/vocabulary.json").parent.mkdir(exist_ok=True)
        file.write_text(
            json.dumps(
                {"version": 1, "projects": {f"/src/{name}": terms for name, terms in projects.items()}}
            )
        )

    forty = [f"Service{number}" for number in range(40)]
    teach(harbour=forty)
    page = visit()
    expect(page.locator("#learnt code")).to_have_count(40)
    assert page.locator("#learnt").bounding_box()["height"] < 200
    page.get_by_label("Recognition provider").select_option("openai")
    page.locator("#hearing input[type=file]").set_input_files(recording("The build is broken."))
    expect(page.locator("#transcript")).to_contain_text("whole phrases only")

    teach(harbour=forty[:2], lighthouse=["Zitadel"])
    expect(page.locator("#learnt code")).to_have_text([*forty[:2], "Zitadel"])
    expect(page.locator("#transcript").get_by_text("Out of date")).to_be_visible()
    with page.expect_response("**/api/transcribe"):
        press(page, "Transcribe again")
    with page.expect_response("**/api/replay"):
        page.locator("#pace input[type=file]").set_input_files(recording("The build is broken."))
    first, *later = console.servers.seen("stt")
    assert "Service0" in first["prompt"] and "Zitadel" not in first["prompt"]
    assert len(later) > 1 and all("Zitadel" in seen["prompt"] for seen in later)
