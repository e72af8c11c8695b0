"""Finding, fetching and comparing voices."""

import shutil

from playwright.sync_api import expect

from support.browsers import SLOW, press, save
from vocal.providers import models, piper


def found(page, typed):
    page.get_by_label("Search voices").fill(typed)
    return page.locator("#voices input").evaluate_all("all => all.map(one => one.value).sort()")


def test_a_search_takes_everyday_words_and_male_lists_no_female_voice(visit):
    page = visit()
    expect(page.locator("#voices")).to_contain_text("cori")
    assert found(page, "UK") == found(page, "U.K. woman") == ["en_GB-cori-high"]
    assert found(page, "woman") == ["en_GB-cori-high", "en_US-kristin-medium", "en_US-ljspeech-medium"]
    assert found(page, "man") == ["en_US-bryce-medium", "en_US-john-medium", "en_US-norman-medium"]
    page.get_by_label("Speech provider").select_option("kokoro")
    expect(page.locator("#voices input")).to_have_count(29)
    assert (
        found(page, "brit male")
        == found(page, "uk men")
        == ["bm_daniel", "bm_fable", "bm_george", "bm_lewis"]
    )
    page.get_by_label("Search voices").fill("af_hea")
    page.locator("#voices input").check()
    press(page, "Play sample")
    expect(page.locator("#voice-note")).to_contain_text("Kokoro-82M-v1.0 (about 340 MB)", **SLOW)


def test_a_downloaded_voice_is_marked_installed(visit, console):
    name = "piper/en_US-john-medium"
    source = piper.install("en_US-john-medium").parent
    target = console.home / "cache/vocal/models" / models.folder(name).name

    def arrive(route):
        """The console's hub has no voices, so the files get there another way."""
        shutil.copytree(source, target)
        route.continue_()

    page = visit()
    page.route("**/api/install", arrive)
    john = page.locator("#voices label", has_text="john")
    try:
        expect(john).not_to_contain_text("installed")
        john.click()
        press(page, "Play sample")
        press(page.locator("#voice-note"), "Download")
        expect(john).to_contain_text("installed", **SLOW)
        expect(john.locator("input")).to_be_checked()
        expect(page.locator("#takes li")).to_have_count(1, **SLOW)
    finally:
        shutil.rmtree(target, ignore_errors=True)


def test_two_samples_of_one_voice_have_different_names(visit):
    page = visit()
    page.get_by_label("Speech provider").select_option("openai")
    for taken in (1, 2):
        press(page, "Play sample")
        expect(page.locator("#takes li")).to_have_count(taken, **SLOW)
    names = page.locator("#takes audio, #takes button").evaluate_all("all => all.map(one => one.ariaLabel)")
    assert len(set(names)) == 4 and all("alloy" in name for name in names)


def test_a_reply_with_a_long_code_block_is_played_as_its_sentences(visit, console):
    page = visit()
    page.get_by_label("Speech provider").select_option("openai")
    code = "\n".join(f"total_{number} = compute(rows, {number})" for number in range(250))
    page.get_by_label("A reply in Markdown").fill(
        f"I rewrote it.\n\n```python\n{code}\n```\n\nShall I go on?"
    )
    expect(page.locator("#spoken")).to_contain_text("Shall I go on?")
    with page.expect_response("**/api/synthesize") as played:
        press(page, "Play the reply")
    said = " ".join(seen["input"] for seen in console.servers.seen("tts"))
    assert played.value.ok and said.split() == page.locator("#spoken").text_content().split()
    assert said.startswith("I rewrote it.") and len(said) < 200


def test_the_machine_is_timed_and_one_press_follows_the_advice(visit, console):
    page = visit()
    expect(page.locator("#voice-advice")).to_contain_text("for a second of speech", **SLOW)
    fast = {"text": "Kokoro is recommended", "switchTo": "kokoro"}
    page.route("**/api/voice-advice", lambda route: route.fulfill(json=fast))
    page.reload()
    press(page, "Switch to Kokoro")
    save(page)
    assert '"ttsProvider": "kokoro"' in (console.home / "data/preferences.json").read_text()
