#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'",
#     "ctranslate2>=4.6,<5",
#     "elevenlabs>=2.85,<3",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "httpx>=0.28,<1",
#     "huggingface-hub>=1.1,<3",
#     "hypothesis>=6.130,<7",
#     "jellyfish>=1.1,<2",
#     "markdown-it-py>=4,<5",
#     "mlx-whisper>=0.4.3,<0.5; sys_platform == 'darwin' and platform_machine == 'arm64'",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "piper-tts>=1.8,<2",
#     "platformdirs>=4,<5",
#     "playwright>=1.64,<1.65",
#     "psutil>=6,<8",
#     "pylatexenc>=2.11,<3",
#     "pytest-timeout>=2.4,<3",
#     "pytest>=9,<10",
#     "python-dotenv>=1.1,<2",
#     "python-multipart>=0.0.20,<0.1",
#     "pywebrtc-audio>=0.2,<0.3",
#     "rich>=14,<16",
#     "safetensors>=0.5,<1",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "starlette>=1.11,<2",
#     "symspellpy>=6.10,<7",
#     "tokenizers>=0.21,<1",
#     "unidiff>=1,<2",
#     "uvicorn>=0.40,<1",
#     "websockets>=15,<18",
# ]
#
# [tool.uv]
# override-dependencies = ["torch; sys_platform == 'never'"]
# ///
"""The console in Chromium and Firefox, with speech for a microphone and the real engines behind it.

It holds what can differ between browsers: sound, focus and layout. The page's logic is tested in console/.

Run it under pytest, or alone with `uv run --script`, where other options go on to pytest.
"""

import argparse
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="the address that a running console printed; nothing is saved to it")
    parser.add_argument(
        "--cloud", action="store_true", help="use your ElevenLabs account, which spends credit"
    )
    parser.add_argument("--headed", action="store_true", help="show the browser")
    parser.add_argument(
        "--slow-mo", type=float, default=0, metavar="MS", help="wait this long between actions"
    )
    given, others = parser.parse_known_args()
    sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
    from vocal import environment

    # Read now, as the tests hide the user's home and keys.
    given.account = {
        "ELEVENLABS_API_KEY": environment.elevenlabs_api_key() or "",
        "ELEVENLABS_BASE_URL": environment.variable("ELEVENLABS_BASE_URL") or "",
    }

    class Options:
        def pytest_configure(self, config):
            config.console_options = given

    sys.exit(pytest.main([__file__, *others], plugins=[Options()]))

import io
import json
import re
import shutil

from playwright.sync_api import expect

from support import browsers, commands, needs
from support.browsers import SIZES, SLOW, come_back, keep_blobs, last_blob, press, save, watch_stages
from support.console import running
from support.elevenlabs_server import ElevenLabsServer, voice
from support.quick_engines import Hummer, Stopwatch
from support.voice import script
from vocal import paths
from vocal.audio import files
from vocal.audio.samples import Audio, peak

AXE = paths.SKILL_DIR / ".tools/node_modules/axe-core/axe.min.js"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def options(pytestconfig):
    usual = argparse.Namespace(url=None, cloud=False, headed=False, slow_mo=0)
    return getattr(pytestconfig, "console_options", usual)


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    path = tmp_path_factory.mktemp("microphone") / "speech.wav"
    path.write_bytes(files.wav_bytes(Audio(script(0.4, "Can you open the second file?", 3), 16_000)))
    return path


@pytest.fixture(scope="module", params=browsers.NAMES)
def browser(request, options, speech):
    with browsers.opened(request.param, speech, headless=not options.headed, slow_mo=options.slow_mo) as it:
        yield it


@pytest.fixture(scope="module")
def console(options, tmp_path_factory):
    """Its URL and its data folder, which is None for a console that is not ours."""
    if options.url:
        yield options.url, None
        return
    data = tmp_path_factory.mktemp("console")
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        server.voices.append(voice(MARKUP))
        account = options.account if options.cloud else server.environment
        with running(env=account | {"VOCAL_DATA_DIR": str(data)}) as ours:
            yield ours.url, data


@pytest.fixture
def data(console):
    yield console[1] or pytest.skip("it would change that console's preferences")
    shutil.rmtree(console[1], ignore_errors=True)


@pytest.fixture
def visits(browser, console):
    with browsers.Visits(browser, console[0]) as opened:
        yield opened


@pytest.fixture
def visit(visits, options):
    def opened(size="desktop", microphone=True):
        page = visits(size, microphone)
        if options.url:
            page.get_by_label("Recognition provider").select_option("local")
            page.get_by_label("Speech provider").select_option("local")
        expect(page.locator("#voices label").nth(1)).to_be_visible()
        return page

    return opened


def play(page, button="Play sample", samples=1):
    """The seconds of sound that the page was given, once the browser has played some of it."""
    press(page, button)
    expect(page.locator("#takes audio")).to_have_count(samples, **SLOW)
    audio = page.locator("#takes audio").last
    expect(audio).not_to_have_js_property("currentTime", 0)
    heard = files.read(io.BytesIO(last_blob(page)))
    assert peak(heard) > 0.1
    return len(heard) / 16_000


def assert_accessible(page):
    """In the light at a desktop's size, and in the dark at a phone's."""
    if not AXE.exists():
        needs.missing("axe-core is missing: npm install --prefix .tools axe-core")
    page.evaluate(AXE.read_text())
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    for scheme, size in (("light", "desktop"), ("dark", "phone")):
        page.set_viewport_size(SIZES[size])
        page.evaluate("scheme => (document.documentElement.style.colorScheme = scheme)", scheme)
        found = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
        assert [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_play_record_and_replay(visit, browser, speech):
    page = visit()
    keep_blobs(page)
    page.get_by_label("Sample text").fill("Hello there.")
    assert 0.4 < play(page) < 3

    hearing = page.locator("#hearing")
    press(hearing, "Record")
    meter = hearing.locator("meter")
    expect(hearing).to_contain_text("Recording.")
    with browser.speaking():
        expect(meter).not_to_have_js_property("value", 0)
        expect(meter).to_have_js_property("value", 0)  # The speech has come and gone.
    press(hearing, "Stop")
    expect(page.locator("#transcript")).to_contain_text(re.compile("open the second file", re.I), **SLOW)
    expect(hearing.locator(".word", has_text="second")).to_have_text(re.compile(r"second 0:0\d\.\d \d+%"))

    page.set_viewport_size(SIZES["phone"])
    page.locator("#pace input[type=file]").set_input_files(speech)
    expect(page.locator("#lane-normal")).to_contain_text("after your last word", **SLOW)
    expect(page.locator("#advice")).to_contain_text("Recommended")
    page.get_by_text("More about turns").click()
    page.get_by_label("Fixed wait").fill("2")
    expect(page.locator("#own-lanes")).to_contain_text("Ends 2.0\u00a0s after your last word")
    assert_accessible(page)


def test_a_whole_turn(visit, browser):
    page = visit("phone")
    page.get_by_label("Sample text").fill("Yes?")
    watch_stages(page)
    press(page, "Start a turn")
    expect(page.locator("#turn-glance")).to_contain_text(re.compile("Listening|Hearing"), **SLOW)
    with browser.speaking():
        waited = re.compile(r"Waiting out your pause [1-9]\d\d+ ms")
        expect(page.locator("#latency")).to_contain_text(waited, **SLOW)
    expect(page.locator("#turn-words")).to_contain_text(re.compile("open the second file", re.I))
    expect(page.locator("#turn-note")).to_have_text("The turn is over.")
    assert page.evaluate("stages")[-4:] == ["Hearing you", "Transcribing", "Saying it back", "Ready"]


def test_a_rate_saved_by_keyboard_is_used_by_tts_local(visit, data, tmp_path, piper):
    page = visit()
    page.get_by_label("Sample text").focus()
    for key in ("Tab", "Home"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Reset to defaults").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#unsaved")).to_have_text("Everything is saved")
    expect(page.locator("#commands")).to_contain_text("--rate=80")
    text, output = "The tests pass on the main branch.", tmp_path / "slow.wav"
    commands.run("tts_local", "-t", text, "-o", output, env={"VOCAL_DATA_DIR": str(data)}, check=True)
    assert len(files.read(output)) / 16_000 > 1.5 * sum(audio.duration_s for audio in piper.stream(text))

    press(page, "Reset to defaults…")
    press(page, "Reset")
    expect(page.locator("#rate-value")).to_have_text("The voice's own")
    assert "localRate" not in (data / "preferences.json").read_text()


def test_the_saved_voice_is_ticked_and_in_view_and_a_reload_keeps_its_section(visit, data):
    page = visit()
    page.get_by_label("Speech provider").select_option("kokoro")
    page.get_by_role("radio", name="af_bella").check()
    save(page)
    page.get_by_role("radio", name="af_bella").focus()
    (data / "preferences.json").write_text('{"ttsProvider": "kokoro", "kokoroVoice": "am_adam"}')
    come_back(page)
    adam = page.get_by_role("radio", name="am_adam")
    expect(adam).to_be_checked()
    expect(adam).to_be_focused()
    expect(adam).to_be_in_viewport(ratio=1)

    page.get_by_role("link", name="Try a turn").click()
    page.reload()
    expect(page.locator("#voice-advice")).to_contain_text("for a second of speech", **SLOW)
    expect(page.locator("#findings li").first).to_be_visible()
    expect(page.locator("#commands pre")).to_have_count(3)
    assert 0 <= page.locator("#turn").bounding_box()["y"] < 60
    expect(page.locator("nav [aria-current]")).to_have_text("Try a turn")
    page.get_by_role("link", name="Voice", exact=True).click()
    expect(adam).to_be_in_viewport(ratio=1)


def test_a_double_click_forgets_one_word_which_can_be_put_back(visit, data):
    def stored():
        return sorted(json.loads(file.read_text())["projects"]["/src/harbour"])

    terms = ["<b>Zitadel", "Traefik", "Vite"]
    (file := data / "vocabulary.json").parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"version": 1, "projects": {"/src/harbour": terms}}))
    page = visit()
    expect(page.locator("#learnt code")).to_have_text(terms)
    page.get_by_role("button", name="Forget Traefik in harbour").dblclick(delay=120)
    expect(page.get_by_role("button", name="Undo: keep Traefik")).to_be_focused()
    assert stored() == ["<b>Zitadel", "Vite"]
    page.keyboard.press("Enter")
    expect(page.locator("#learnt code")).to_have_text(terms)
    assert stored() == terms


def test_a_refused_microphone_and_a_dropped_file_that_is_not_audio(visit, visits):
    visits.expected_statuses = {400}
    page = visit(microphone=False)
    press(page.locator("#hearing"), "Record")
    expect(page.locator("#hearing-recorder")).to_contain_text("The microphone was refused.")
    press(page, "Start a turn")
    expect(page.locator("#turn-note")).to_contain_text("The microphone was refused.")
    dropped = page.evaluate_handle(
        "name => { const it = new DataTransfer(); it.items.add(new File(['Dear diary'], name)); return it }",
        MARKUP,
    )
    page.locator("#pace-recorder").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator("#pace-recorder")).to_contain_text(f"{MARKUP} is not audio")


def test_two_elevenlabs_voices_are_found_and_compared(visit, options):
    if options.url and not options.cloud:
        pytest.skip("it would spend that console's credit; add --cloud")
    page = visit()
    keep_blobs(page)
    page.get_by_label("Speech provider").select_option("elevenlabs")
    expect(page.get_by_label("Rate", exact=True)).to_be_hidden()
    expect(page.locator("#voices label").nth(2)).to_be_visible()
    if not options.cloud:
        page.get_by_label("Search voices").fill("IMG onerror")
        expect(page.locator("#voices label")).to_have_text([re.compile(re.escape(MARKUP))])
    page.locator("#voices input").last.check()
    page.get_by_label("Sample text").fill("Hello there.")
    assert play(page, "Play both", samples=2) > 0.4
    assert len(set(page.locator("#takes b").all_text_contents())) == 2
