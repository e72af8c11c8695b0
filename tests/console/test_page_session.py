"""What is saved on the page reaches an open session, and the page says when it can't."""

import os
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from support import commands
from support.browsers import come_back, save
from support.sessions import until
from vocal import paths
from vocal.session import client, wire


@pytest.fixture
def terminal(console, monkeypatch):
    """Runs a line in a shell that has none of vocal's variables, and gives what it printed."""
    monkeypatch.setenv("VOCAL_RUNTIME_DIR", console.environment["VOCAL_RUNTIME_DIR"])
    bare = {name: value for name, value in (os.environ | console.environment).items() if "VOCAL_" not in name}

    def run(line):
        assert f"VOCAL_RUNTIME_DIR={os.environ['VOCAL_RUNTIME_DIR']}" in line, "it would join the user's own"
        # This environment stands in for the one that the launcher would have uv build.
        line = line.replace(
            shlex.quote(str(paths.SKILL_DIR / "bin/vocal")), shlex.join(commands.words("vocal_cli"))
        )
        done = subprocess.run(["sh", "-c", line], env=bare, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    yield run
    if record := wire.running():
        client.end(record)


def test_a_session_from_the_copied_line_follows_later_saves(visit, terminal):
    page = visit()
    name, line = page.get_by_label("The agent's name", exact=True), page.locator("#line-session")
    row = page.locator("#findings li", has=page.get_by_text("Session", exact=True))
    expect(row).to_contain_text("No session is open")
    page.get_by_role("radio", name="ljspeech").check()
    save(page)
    name.fill("Robin")
    expect(line).to_contain_text("agentName=Robin")
    printed = terminal(f"{line.text_content()} --link browser --port 0 --owner {os.getpid()} --max-wait 9")
    assert "The open session" not in printed and client.request("status")["name"] == "Robin"
    come_back(page)
    expect(page.locator("#unsaved")).to_have_text("Everything is saved")
    expect(row).to_contain_text("A session is open")
    expect(page.locator("#findings")).to_contain_text("Microphonethe browser's")

    name.fill("Juno")
    page.get_by_label("Speech provider").select_option("openai")
    page.get_by_role("radio", name="echo").check()
    save(page)
    until(lambda: client.request("status")["name"] == "Juno", 15)
    in_session = client.request("settings")["values"]
    assert (in_session["ttsProvider"], in_session["openaiVoice"]) == ("openai", "echo")

    # The flag at its start is the one thing that a save can't change.
    expect(page.locator("footer")).to_contain_text(
        "keeps its own “Time to begin”. To change that, run vocal session stop"
    )
    expect(line).not_to_contain_text("agentName")
    assert "was started with other settings, and keeps its own maxWait." in terminal(line.text_content())
    assert "/elsewhere/preferences.json." in terminal(line.text_content().replace("/data ", "/elsewhere "))

    client.request("mute")
    expect(row).to_contain_text("It is muted.")
    client.end(wire.running())
    come_back(page)
    expect(row).to_contain_text("No session is open")
    expect(page.locator("#link-note")).to_be_empty()


def test_each_control_is_explained_and_a_name_that_is_a_command_is_warned_of(visit, console):
    page = visit()
    controls = page.locator("#session [data-key]")
    assert page.locator("#session .help").count() == controls.count() >= 7
    name = page.get_by_label("The agent's name", exact=True)
    expect(name).to_have_accessible_description(
        "Begin with this word to speak to the agent while it works or rests."
    )
    name.fill("stop")
    warning = "“stop” is also a call to stop"
    expect(page.locator("#session")).to_contain_text(warning)
    save(page)
    expect(page.locator("#save-note")).to_contain_text(warning)
    assert warning in commands.vocal("settings", "agentName=stop", env=console.environment).stderr
