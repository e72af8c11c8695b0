"""The stock Firefox, driven by Playwright over WebDriver BiDi, so that one test serves both browsers.

    with needs.virtual_room() as room, sync_playwright() as playwright:
        page = firefox.launch(playwright, room).new_context().new_page()
        room.say(samples)

Firefox can't take a file for its microphone, and runs no AudioContext without a sound server, so it hears
and speaks in a virtual room. It ignores a context's `permissions`, and lacks `emulate_media`.
"""

import os
import shutil

from support import needs

_ALLOW, _DENY = 1, 2


def launch(playwright, room, *, microphone=True, **options):
    """A Playwright `Browser`, which grants or refuses every page the microphone."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=shutil.which("firefox") or needs.program("firefox-esr", "firefox-esr"),
        env=os.environ | room.environment,
        firefox_user_prefs={
            "permissions.default.microphone": _ALLOW if microphone else _DENY,
            "media.autoplay.default": 0,
            # It would start spare processes, which slow a small machine.
            "dom.ipc.processPrelaunch.enabled": False,
        },
        **options,
    )
