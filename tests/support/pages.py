"""The session's page in a real browser."""

import base64
import os
import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support import firefox, needs
from support.sessions import until
from vocal import paths
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, to_pcm16

AXE = paths.SKILL_DIR / ".tools/node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 700}
WAIT_S = 10
expect.set_options(timeout=15_000)
SLOW = {"timeout": 30_000}
"""For what waits on a recogniser or a voice."""
NO_DEVICES = {"PULSE_SERVER": "unix:/dev/null"}
"""For vocal's own processes, which then reach the room through the browser alone."""
# The microphone becomes a node of the page's own audio graph, which no load can put out of step.
_MOUTH = """
    const tracks = [], devices = navigator.mediaDevices ?? {}, open = devices.getUserMedia?.bind(devices);
    devices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
    window.isRecording = () => tracks.some((track) => track.readyState === "live");
    let mouth;
    const play = (samples, loop) => {
        const buffer = new AudioBuffer({ length: samples.length, sampleRate: 48000 });
        buffer.copyToChannel(samples, 0);
        const source = new AudioBufferSourceNode(mouth.context, { buffer, loop });
        source.connect(mouth);
        source.start();
        return new Promise((resolve) => (source.onended = () => resolve()));
    };
    AudioContext.prototype.createMediaStreamSource = function () {
        mouth = new GainNode(this);
        play(Float32Array.from({ length: 16000 }, () => (Math.random() - 0.5) / 2000), true);
        return mouth;
    };
    window.say = (pcm) => {
        const samples = new Int16Array(Uint8Array.from(atob(pcm), (byte) => byte.charCodeAt()).buffer);
        return play(Float32Array.from(samples, (sample) => sample / 32768));
    };
"""


def _launch_chromium(playwright, program, *flags, **options):
    return playwright.chromium.launch(
        executable_path=program, args=["--use-fake-ui-for-media-stream", *flags], **options
    )


@contextmanager
def browser(name, room):
    """A context that hears and speaks in a virtual room."""
    with sync_playwright() as playwright:
        if name == "firefox":
            opened = firefox.launch(playwright, room)
        else:
            # Chromium does not take a sink's monitor for a microphone.
            room.pactl("load-module", "module-remap-source", "master=mouth.monitor", "source_name=microphone")
            room.pactl("set-default-source", "microphone")
            whole, variables = needs.program("chromium", "chromium"), os.environ | room.environment
            opened = _launch_chromium(playwright, whole, env=variables, ignore_default_args=["--mute-audio"])
        yield opened.new_context(viewport=PHONE)
        opened.close()


@contextmanager
def roomless_chromium():
    with sync_playwright() as playwright:
        yield _launch_chromium(playwright, needs.chromium(), "--use-fake-device-for-media-stream")


@contextmanager
def roomless_context(chromium):
    """Its pages hear what `say` gives them. It fails if a script does."""
    errors = []
    with chromium.new_context(viewport=PHONE) as opened:
        opened.set_default_timeout(1000 * WAIT_S)
        opened.add_init_script(_MOUTH)
        opened.on("weberror", lambda failure: errors.append(failure.error))
        yield opened
    assert errors == []


def say(page, samples):
    """It returns at the last sample. The browser's own resampling would muffle the consonants."""
    pcm = to_pcm16(Audio(samples, SPEECH_RATE_HZ).at(48_000).samples)
    page.evaluate("(pcm) => say(pcm)", base64.b64encode(pcm).decode())


def address_in(printed):
    """The port and the token."""
    port, token = re.search(r"http://127\.0\.0\.1:(\d+)/#token=(\S+)", printed).groups()
    return int(port), token


def button(page, name):
    return page.get_by_role("button", name=name)


def shows(page, state):
    expect(page.locator(".glance-title")).to_have_text(state, **SLOW)


def assert_accessible(page):
    if not AXE.exists():
        needs.missing("axe-core is missing: npm install --prefix .tools axe-core")
    page.evaluate(AXE.read_text())
    assert page.evaluate("async () => (await axe.run()).violations.map(({ id }) => id)") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def opened(context, port, token):
    page = context.new_page()
    page.goto(f"http://127.0.0.1:{port}/#token={token}")
    expect(page.locator(".glance-title")).to_have_text(re.compile("^(?!Connecting)."), **SLOW)
    return page


def started(context, port, token):
    page = opened(context, port, token)
    button(page, "Start").click()
    expect(button(page, "Hold to talk")).to_be_visible(**SLOW)
    return page


def assert_follows(page):
    """The end of the last line is in view."""
    is_in_view = """() => {
        const line = document.querySelector("#lines > :last-child")?.getBoundingClientRect();
        const log = document.querySelector("#scroller").getBoundingClientRect();
        return line && log.top < line.bottom && line.bottom <= log.bottom && log.bottom <= innerHeight;
    }"""
    until(lambda: page.evaluate(is_in_view), WAIT_S)
