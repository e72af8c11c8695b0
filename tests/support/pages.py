"""The session's page in a real browser, which hears and speaks in a virtual room."""

import os
import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support import firefox, needs
from vocal import paths

AXE = paths.SKILL_DIR / ".tools/node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 700}
SLOW = {"timeout": 60_000}
NO_DEVICES = {"PULSE_SERVER": "unix:/dev/null"}
"""For vocal's own processes, which then reach the room through the browser alone."""


@contextmanager
def browser(name, room):
    with sync_playwright() as playwright:
        if name == "firefox":
            opened = firefox.launch(playwright, room)
        else:
            # Chromium does not take a sink's monitor for a microphone.
            room.pactl("load-module", "module-remap-source", "master=mouth.monitor", "source_name=microphone")
            room.pactl("set-default-source", "microphone")
            opened = playwright.chromium.launch(
                executable_path=needs.program("chromium", "chromium"),
                env=os.environ | room.environment,
                args=["--use-fake-ui-for-media-stream"],
                ignore_default_args=["--mute-audio"],
            )
        yield opened.new_context(viewport=PHONE)
        opened.close()


def address_in(printed):
    """The port and the token."""
    port, token = re.search(r"http://127\.0\.0\.1:(\d+)/#token=(\S+)", printed).groups()
    return int(port), token


def shows(page, state):
    expect(page.locator(".glance-title")).to_have_text(state, **SLOW)


def assert_accessible(page):
    if not AXE.exists():
        needs.missing("axe-core is missing: npm install --prefix .tools axe-core")
    page.evaluate(AXE.read_text())
    assert page.evaluate("async () => (await axe.run()).violations.map(({ id }) => id)") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def started(context, port, token):
    page = context.new_page()
    page.goto(f"http://127.0.0.1:{port}/#token={token}")
    page.get_by_role("button", name="Start").click(**SLOW)
    expect(page.get_by_role("button", name="Hold to talk")).to_be_visible(**SLOW)
    return page
