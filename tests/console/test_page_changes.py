"""No change made on the page is lost, and one that can't take effect says so."""

import io
import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from support import commands
from support.browsers import SLOW, come_back, keep_blobs, last_blob, press, save
from vocal import paths
from vocal.audio import files


def stored(console):
    saved = json.loads((console.home / "data/preferences.json").read_text())
    return {key: value for key, value in saved.items() if key != "formatVersion"}


def pronounce(page, written, said):
    page.get_by_label("Written").fill(written)
    page.get_by_label("Said as").fill(said)
    page.keyboard.press("Enter")


def test_two_tabs_keep_each_others_terms_and_pronunciations(visit, console):
    first, second = visit(), visit()
    for page, term in ((first, "Zod"), (second, "Vite")):
        page.get_by_label("Vocabulary").fill(term)
        pronounce(page, term, f"the {term} tool")
    save(first)
    save(second)
    assert stored(console) == {
        "vocabulary": ["Zod", "Vite"],
        "pronunciations": {"Zod": "the Zod tool", "Vite": "the Vite tool"},
    }
    for page in (first, second):
        come_back(page)
        expect(page.get_by_label("Vocabulary")).to_have_value("Zod, Vite")
        expect(page.locator("#pronunciations code")).to_have_text(["Zod", "Vite"])
        expect(page.locator("#commands")).to_contain_text("VOCAL_VOCABULARY=Zod,Vite")

    press(first, "Remove Zod")
    commands.vocal("settings", 'pronunciations={"Zod": "z", "Deno": "d"}', env=console.environment)
    save(first)
    assert stored(console)["pronunciations"] == {"Deno": "d"}


def test_a_change_that_will_have_no_effect_is_pointed_out(visit, console):
    commands.vocal("settings", "trailingSilence=0.5", env=console.environment)
    (console.home / ".env").write_text("VOCAL_WORKING_SOUND=true")
    page = visit()
    page.get_by_role("radio", name="Patient").check()
    expect(page.locator("#pace-remark")).to_contain_text("The fixed wait of 0.5 s replaces the pace.")
    expect(page.locator("#session")).to_contain_text("The variable VOCAL_WORKING_SOUND overrides")
    page.get_by_label("Tick softly").uncheck()
    save(page)
    expect(page.locator("#save-note")).to_contain_text("The fixed wait of 0.5 s replaces the pace.")
    expect(page.locator("#save-note")).to_contain_text("the variable VOCAL_WORKING_SOUND overrides it")
    press(page, "Remove the fixed wait")
    save(page)
    assert stored(console) == {"pace": "patient", "workingSound": False}
    expect(page.locator("#pace-remark")).to_be_empty()


def test_a_language_or_voice_that_does_not_exist_is_refused_with_a_suggestion(visit, console):
    visit.expected_statuses = {400}
    page = visit()
    page.get_by_label("Language").fill("jp")
    expect(page.locator("#hearing")).to_contain_text("Did you mean ja (Japanese)?")
    press(page, "Save")
    expect(page.locator("#save-note")).to_contain_text("Did you mean ja (Japanese)?")
    expect(page.get_by_label("Language")).to_be_focused()
    press(page, "Discard")
    for name in ("jhon", "en_US-jhon-medium"):
        page.get_by_label("Search voices").fill(name)
        page.get_by_role("radio", name=f"Use “{name}”").check()
        press(page, "Save")
        expect(page.locator("#save-note")).to_have_text(
            f"There is no local voice named {name}.Did you mean en_US-john-medium?"
        )
    assert not (console.home / "data/preferences.json").exists()


def test_the_rate_goes_back_to_its_default_and_the_sessions_settings_are_saved(visit, console):
    page = visit("phone")
    assert min(link.bounding_box()["height"] for link in page.locator("nav a").all()) >= 44
    page.get_by_label("Rate", exact=True).fill("240")
    page.get_by_label("The agent's name", exact=True).fill("Robin")
    page.get_by_label("End a session").select_option(label="10 minutes")
    page.get_by_label("permission prompts").uncheck()
    save(page)
    others = {"agentName": "Robin", "sessionIdle": 600, "voiceApproval": False}
    assert stored(console) == others | {"localRate": 240}
    press(page, "Default rate")
    expect(page.locator("#commands")).to_contain_text("still use your saved “Rate”")
    save(page)
    assert stored(console) == others


def test_the_copied_command_says_the_sample_as_the_page_does(visit, console, tmp_path):
    visit.expected_statuses = {400}
    page = visit()
    keep_blobs(page)
    page.get_by_label("Sample text").focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text("word " * 1200 + "end")
    expect(page.get_by_label("Sample text")).to_have_value(re.compile("end$"))
    expect(page.locator("#voice .field .bad")).to_contain_text("6,003 characters.Give at most 5,000")

    page.get_by_label("Sample text").fill("**Ship** Zork.")
    pronounce(page, "Zork", "the old game")
    press(page, "Play sample")
    expect(page.locator("#takes audio")).to_have_count(1, **SLOW)
    line = page.locator("#commands pre").last
    expect(line).to_contain_text("the old game")
    # This environment stands in for the one that the launcher would have uv build.
    launcher = shlex.quote(str(paths.SKILL_DIR / "bin/vocal"))
    assert f" {launcher} say " in line.text_content()
    copied = line.text_content().replace(launcher, shlex.join(commands.words("vocal_cli")))
    variables = [f"{name}={value}" for name, value in console.environment.items()]
    subprocess.run(["env", *variables, "sh", "-c", f"{copied} -o said.wav"], cwd=tmp_path, check=True)
    on_page, by_command = files.read(io.BytesIO(last_blob(page))), files.read(tmp_path / "said.wav")
    np.testing.assert_allclose(by_command, on_page, atol=1e-3)


def test_a_pace_that_only_just_waits_is_not_recommended(visit, recording):
    page = visit()
    page.get_by_label("Recognition provider").select_option("openai")
    page.locator("#pace input[type=file]").set_input_files(recording(0.3, "It broke.", 1.75, "Fix it.", 0.3))
    advice = page.locator("#advice")
    expect(advice).to_contain_text(
        re.compile(r"Patient waited out .* with only 0\.[01]\d s to spare"), **SLOW
    )
    expect(advice).not_to_contain_text("Recommended")
    press(page, "Use a fixed wait of 3 s")
    expect(advice).to_contain_text("Your fixed wait hears you out. Keep what you have.")


def test_the_advice_accepts_a_working_wait(visit, recording):
    page = visit()
    page.get_by_label("Recognition provider").select_option("openai")
    page.locator("#pace input[type=file]").set_input_files(recording(0.3, "It broke.", 5, "Fix it.", 0.3))
    expect(page.locator("#advice")).to_contain_text("A fixed wait of 6 s would hear you out", **SLOW)
    expect(page.locator("#advice")).not_to_contain_text("Recommended")
    page.get_by_text("More about turns").click()
    expect(page.get_by_label("Fixed window")).to_have_accessible_description(re.compile("Turns ignore it"))
    press(page, "Use a fixed wait of 6 s")
    expect(page.get_by_label("Fixed wait")).to_have_value("6")
    page.get_by_label("End word").fill("over")
    expect(page.locator("#advice")).to_contain_text(re.compile("fixed wait hears you out.*end word.*Keep"))
    expect(page.locator("#advice button")).to_have_count(0)
    survived = page.locator(".lane.own").first.locator(".survived")
    assert survived.bounding_box()["width"] > page.locator(".lane.own .heard").first.bounding_box()["width"]


def test_a_bad_voice_of_another_provider_does_not_stop_a_save(visit, console):
    page = visit()
    page.get_by_label("Rate", exact=True).fill("240")
    page.get_by_label("Search voices").fill("jhon")
    page.get_by_role("radio", name="Use “jhon”").check()
    page.get_by_label("Speech provider").select_option("kokoro")
    save(page)
    assert stored(console) == {"ttsProvider": "kokoro", "localRate": 240}
    expect(page.locator("#save-note")).to_contain_text("no local voice named jhon. That choice was left out")


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac may be able to run it")
def test_mlx_is_warned_of_and_not_offered_where_it_cannot_run(visit, console):
    visit.expected_statuses = {503}
    page, lack = visit(), "needs a Mac with Apple Silicon"
    page.get_by_label("Speech provider").select_option("mlx")
    expect(page.locator("#voice .field .warn").first).to_contain_text(lack)
    save(page)
    expect(page.locator("#save-note")).to_contain_text(lack)
    expect(page.locator("#models")).to_contain_text("Kokoro")
    expect(page.locator("#models")).not_to_contain_text("mlx")
    assert lack in commands.vocal("settings", "ttsProvider=mlx", env=console.environment).stderr


def test_a_double_click_removes_one_pronunciation(visit):
    page = visit()
    for written in ("Zod", "Vite"):
        pronounce(page, written, "a tool")
    page.get_by_role("button", name="Remove Zod").dblclick(delay=40)
    expect(page.locator("#pronunciations code")).to_have_text(["Vite"])


@pytest.mark.parametrize("other", ["Vocabulary", "Let me interrupt the voice"])
def test_a_double_click_on_a_button_touches_nothing_that_moves_under_it(visit, other):
    """As when a late answer makes the page longer between the two presses."""
    page = visit()
    page.get_by_text("More about turns").click()
    button, ticked = page.get_by_role("button", name="Copy").first, page.locator(":checked")
    button.click()
    before, box = ticked.count(), page.get_by_label(other)
    box.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(box).not_to_be_focused()
    assert ticked.count() == before
    box.click()
    expect(box).to_be_focused()


def test_typing_is_not_disturbed_by_the_answers_that_come_in(visit):
    """The page is drawn again at each answer, and what is being typed keeps its spelling and its caret."""
    page = visit()
    vocabulary = page.get_by_label("Vocabulary")
    vocabulary.press_sequentially("Zod,  Vite,")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#line-turn")).to_contain_text("VOCAL_VOCABULARY=Zod,Vite")
    page.keyboard.type("st")
    expect(vocabulary).to_have_value("Zod,  Vitest,")
