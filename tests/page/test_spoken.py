"""Speech into the page in Chromium, with a real session and recogniser behind it. It needs no room."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from support import commands, pages
from support.pages import SLOW, button, say, shows
from support.voice import script
from vocal import paths
from vocal.audio import files
from vocal.audio.samples import count, join, silence
from vocal.hearing.voice import store
from vocal.hearing.voice.profile import Profile
from vocal.text.fillers import words

STORED = """async () => JSON.stringify([
    { ...localStorage }, { ...sessionStorage }, document.cookie, history.state,
    await caches.keys(), await indexedDB.databases(),
])"""


@pytest.fixture
def page(warm, context, tmp_path):
    store.save("another microphone", Profile())  # So that vocal does not say that it learns voices.
    options = ["--link", "browser", "--port", "0", "--record", tmp_path / "day.jsonl"]
    printed = commands.vocal("session", "start", *options, env={"CLAUDE_CODE_SESSION_ID": "ours"}).stdout
    assert "dies with this session" in printed
    opened = pages.started(context, *pages.address_in(printed))
    shows(opened, "Standing by")
    return opened


def converse():
    return json.loads(commands.vocal("converse", "--json", env={"CLAUDE_CODE_SESSION_ID": "ours"}).stdout)


def say_held(page, samples):
    """The button is let go at the last sound of the last word."""
    page.keyboard.down("Space")
    say(page, samples[: np.flatnonzero(abs(samples) > 0.02)[-1]])
    page.keyboard.up("Space")


@contextmanager
def permission(command):
    event = {"session_id": "ours", "tool_name": "Bash", "tool_input": {"command": command}}
    event["cwd"] = str(Path.cwd())
    hook = ["sh", paths.SKILL_DIR / "hooks/session.sh", "permission"]
    with subprocess.Popen(hook, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(json.dumps(event).encode())
        process.stdin.close()
        try:
            yield process
        finally:
            process.kill()


def decided_by_button(page, answer):
    """Each call changes whether the page listens only while the button is held."""
    page.get_by_label("Listen only while I hold").click()
    with permission("ls") as hook:
        shows(page, "Listening")
        say_held(page, join([silence(count(0.1)), answer]))
        hook.wait(pages.WAIT_S)
        expect(page.locator("#question")).to_be_hidden()
        return json.load(hook.stdout)["hookSpecificOutput"]["decision"]["behavior"]


def test_the_button_approves_at_the_end_of_a_lone_yes(speech_dir, page):
    """A person says it. The recogniser doubts Piper's about one time in twelve, and vocal then asks again."""
    assert decided_by_button(page, files.read(speech_dir / "answers/yes-1acc97de.flac")) == "allow"


def test_the_button_approves_at_the_last_word_outlasts_a_pause_and_mute_cuts_off(page):
    assert decided_by_button(page, script("Yes, please.")) == "allow"
    assert decided_by_button(page, script("No, don't do that.")) == "deny"
    expect(page.locator(".outcome")).to_have_text(["Allowed", "Refused"])

    say_held(page, script(0.1, "Open the second file.", 1.2, "And show me the results."))
    expect(page.locator(".said-by-you").last).to_contain_text("results", **SLOW)
    assert words(converse()["text"]) == words("Open the second file and show me the results")

    say(page, script("Wait, delete every branch that has been merged into main.")[: count(1.5)])
    page.keyboard.press("m")
    expect(page.locator(".said-by-note")).to_be_visible(**SLOW)
    turn = converse()
    assert "delete every" in turn["text"] and any(note.startswith("cut off") for note in turn["notes"])
    assert json.loads(commands.vocal("session", "status", "--json").stdout)["microphone"] == "closed"


def test_left_out_words_can_be_sent_and_neither_they_nor_the_token_are_stored(page, tmp_path):
    say(page, script(0.2, "Did you feed the cat this morning?", 1, "Push it when the tests have passed."))
    rows = page.locator("#left-out li")
    expect(rows).to_contain_text(["Did you feed", "when the tests"], **SLOW)
    shown = rows.last.locator("p").first.inner_text()
    button(rows.last, "Send").click()
    expect(page.locator(".said-by-you")).to_contain_text("when the tests", **SLOW)
    turn = converse()
    assert turn["text"] == shown and words(shown)[:7] == words("Push it when the tests have passed")
    assert any(note.startswith("sent late") for note in turn["notes"])
    local, in_tab, *others = json.loads(page.evaluate(STORED))
    token = local["sessionToken"]
    assert (local, in_tab, others) == ({"sessionToken": token}, {"hadSound": token}, ["", None, [], []])
    assert token not in commands.vocal("session", "status", "--json").stdout
    commands.vocal("session", "stop")
    shows(page, "Session ended")
    assert "you feed" not in page.content()
    folders = [tmp_path, *(os.environ[name] for name in ("VOCAL_RUNTIME_DIR", "VOCAL_DATA_DIR", "HOME"))]
    written = b"".join(
        file.read_bytes() for one in folders for file in Path(one).rglob("*") if file.is_file()
    )
    assert b"when the tests" in written and b"you feed" not in written and token.encode() not in written
    assert "gave the same commands" in commands.vocal("session", "replay", tmp_path / "day.jsonl").stdout
